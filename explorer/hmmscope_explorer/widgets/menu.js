export function render({model}) {
  const box = document.createElement("fieldset")
  box.role = "none"
  box.appendChild(document.createElement("legend")).textContent = model.label
  const menu = box.appendChild(Object.assign(document.createElement("select"), {ariaLabel: model.label}))
  const choose = () => menu.value = model.chosen
  const fill = () => {
    const face = document.createElement("button")
    face.appendChild(document.createElement("selectedcontent"))
    menu.replaceChildren(face, ...model.titles.map((title) => new Option(title, title)))
    choose()
  }
  menu.onchange = () => model.send_msg(menu.value)
  model.on("titles", fill)
  model.on("chosen", choose)
  model.on("msg:custom", choose)
  fill()
  return box
}
