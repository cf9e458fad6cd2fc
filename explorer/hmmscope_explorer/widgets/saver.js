function save(name, content) {
  const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(new Blob([content])), download: name})
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 10000)
}

export function render({model}) {
  model.on("msg:custom", (file) => save(...file))
  addEventListener("hmmscope-save", (event) => {
    event.stopImmediatePropagation()  // A notebook can hold several explorers.
    save(...event.detail)
  })
}
