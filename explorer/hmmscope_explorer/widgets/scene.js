// Plotly is several megabytes, so it is fetched when the first scene is drawn and not with every page.
function plotly(script) {
  return (window.hmmscopePlotly ??= new Promise((resolve, reject) => {
    const bokeh = document.querySelector('script[src*="static/js/bokeh"]')?.src ?? "static/"
    const src = bokeh.replace(/static\/(js\/bokeh.*)?$/, `static/extensions/panel/${script}`)
    document.head.append(Object.assign(document.createElement("script"), {src, onload: () => resolve(window.Plotly), onerror: reject}))
  }))
}

// Plotly styles the document, which a shadow root does not see.
function plotlyStyle() {
  const rules = document.getElementById("plotly.js-style-global")?.sheet.cssRules ?? []
  const own = ".modebar-group { background: none !important } .modebar-btn path { fill: #80868e !important } .modebar-btn.active path { fill: #3b82d6 !important }"
  return Object.assign(document.createElement("style"), {textContent: [...Array.from(rules, (rule) => rule.cssText), own].join("\n")})
}

// The `customdata` of the point nearest a click. Plotly's own picking misses a point that any line passes over.
function nearest(box, {clientX, clientY}) {
  const points = box.data.find((trace) => trace.customdata), scene = box._fullLayout.scene?._scene
  if (!points || !scene) return null
  const {model, view, projection} = scene.glplot.cameraParams, {left, top, width, height} = box.getBoundingClientRect()
  const distances = points.customdata.map((_, index) => {
    let point = [..."xyz"].map((axis, at) => points[axis][index] * scene.dataScale[at]).concat(1)
    for (const matrix of [model, view, projection])
      point = point.map((_, row) => point.reduce((sum, value, column) => sum + matrix[4 * column + row] * value, 0))
    const [x, y] = [left + width * (1 + point[0] / point[3]) / 2, top + height * (1 - point[1] / point[3]) / 2]
    return Math.hypot(x - clientX, y - clientY)
  })
  const least = Math.min(...distances)
  return least < 12 ? points.customdata[distances.indexOf(least)] : null
}

export function render({model}) {
  const box = document.createElement("div")
  box.style.cssText = "position: absolute; inset: 0"
  const holder = document.createElement("div")
  holder.append(box)
  const config = {
    displaylogo: false,
    displayModeBar: true,
    scrollZoom: false,
    modeBarButtons: [["toImage", "orbitRotation", "zoom3d", "pan3d", "resetCameraDefault3d"]],
    toImageButtonOptions: {filename: "structure", scale: 3},
  }
  // Plotly draws in steps, and fails if the figure is purged between two of them. So each call waits for the last.
  let isRemoved = false
  const inTurn = (call) => { last = last.then(() => isRemoved || call(window.Plotly)).catch(reportError) }
  let last = plotly(model.script).then(async (Plotly) => {
    holder.append(plotlyStyle())
    await Plotly.newPlot(box, [], {paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", xaxis: {visible: false}, yaxis: {visible: false}}, config)
    let pressed = null
    box.addEventListener("pointerdown", (event) => { pressed = [event.clientX, event.clientY] })
    box.addEventListener("pointerup", (event) => {
      const isClick = pressed && Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) < 4
      const picked = isClick ? nearest(box, event) : null
      if (picked !== null) model.send_msg(picked)
      pressed = null
    })
    new ResizeObserver(() => inTurn(() => box.offsetWidth && Plotly.relayout(box, {autosize: true}))).observe(box)
  })
  const draw = () => inTurn((Plotly) => {
    if (!model.figure) return
    const {data, layout} = JSON.parse(model.figure)
    const turned = box._fullLayout.scene?._scene?.getCamera()
    if (turned && box.layout.uirevision === layout.uirevision) layout.scene.camera = turned
    return Plotly.react(box, data, layout, config)
  })
  model.on("figure", draw)
  model.on("remove", () => inTurn((Plotly) => {
    isRemoved = true
    Plotly.purge(box)
  }))
  draw()
  return holder
}
