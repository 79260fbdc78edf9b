"""The project layer: finds what filers say they build, buy and close, and follows each project through time.

    gate → a backend (`rules` or `llm`) → checking → resolution → timeline → graph

It takes text, frames and small protocols and returns records and frames. It knows nothing of the store.
"""
