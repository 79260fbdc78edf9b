// Extras only: every page can be read without this file.

// A field that is left empty stays out of the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const name of new Set(formData.keys())) {
    if (!formData.getAll(name).some(Boolean)) formData.delete(name);
  }
});

// The static site filters its lists here, since it has no server to ask.
const plain = (text) => text.toLowerCase().replace(/['’.]/g, "").replace(/[-,]/g, " ");
for (const form of document.querySelectorAll("form[data-filters]")) {
  const rows = [...document.querySelectorAll("table.list tbody tr")];
  const texts = rows.map((row) => plain([...row.cells].map((cell) => cell.textContent).join(" ")));
  const apply = () => {
    const words = plain(form.querySelector("input").value).split(/\s+/);
    const choices = [...form.querySelectorAll("select")].filter((choice) => choice.value);
    rows.forEach((row, index) => {
      row.hidden = !(
        words.every((word) => texts[index].includes(word)) &&
        choices.every((choice) => row.dataset[choice.name] === choice.value)
      );
    });
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").value = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  };
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    rows.find((row) => !row.hidden)?.querySelector("a")?.click();
  });
  form.hidden = false;
  apply();
}

for (const form of document.querySelectorAll("form[data-refresh]")) {
  const output = form.querySelector("output");
  const ask = async (method, address) => {
    const headers = { Authorization: `Bearer ${form.querySelector("input").value}` };
    try {
      const reply = await (await fetch(address, { method, headers })).json();
      const states = { running: "Running…", succeeded: "Done. Reload to see it.", failed: "Failed: see refresh.log." };
      output.value = reply.detail ?? states[reply.state];
      if (reply.state === "running") setTimeout(ask, 2000, "GET", "/api/v1/refresh");
    } catch {
      output.value = "The request could not be sent.";
    }
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask("POST", form.dataset.refresh);
  });
}
