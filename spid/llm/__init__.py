"""The `openai` backend, for any server that speaks OpenAI's chat completions with a strict JSON schema."""
