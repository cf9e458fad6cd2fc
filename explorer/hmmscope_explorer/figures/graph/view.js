// Fits the state graph to its frame, and lets it be zoomed and its nodes dragged. `on_rescale` runs this whenever
// the frame or the drawing changes, and gives it `view` and `quietly`.
const MOST_PIXELS = 62, MOST_ZOOM = 8, HOLD = 300, SLIP = 6
const state = (extent.state ??= {})
const middle = ([left, bottom, right, top]) => [(left + right) / 2, (bottom + top) / 2]
const clamp = (value, low, high) => Math.min(Math.max(value, low), high)
const shown = () => [plot.x_range.start, plot.y_range.start, plot.x_range.end, plot.y_range.end]

// The part of the plane that the frame holds when not zoomed. It stays put after a drag, if all is still inside.
function whole() {
  const {edges, map: [map]} = extent.data, {width, height} = view.frame.bbox, size = `${width} ${height}`
  if (state.map !== map) Object.assign(state, {map, zoom: 1, whole: null})
  const holds = state.whole?.every((edge, at) => (at < 2 ? edges[at] - edge : edge - edges[at]) > -1e-6)
  if (!holds || state.size !== size) {
    const scale = Math.min(width / (edges[2] - edges[0]), height / (edges[3] - edges[1]), MOST_PIXELS)
    const [x, y] = middle(edges), across = width / scale / 2, up = height / scale / 2
    Object.assign(state, {size, whole: [x - across, y - up, x + across, y + up]})
  }
  return state.whole
}

// Text and lines are sized in pixels, so they are scaled here to stay in proportion with the nodes.
function fit() {
  const all = whole(), centre = state.zoom > 1 ? state.centre : middle(all)
  state.centre = [plot.x_range, plot.y_range].map((range, at) => {
    const half = (all[at + 2] - all[at]) / state.zoom / 2, mid = clamp(centre[at], all[at] + half, all[at + 2] - half)
    quietly(range, {start: mid - half, end: mid + half})
    return mid
  })
  const scale = (state.scale = view.frame.bbox.width * state.zoom / (all[2] - all[0]))
  const pixels = (size, most = 22) => `${Math.min(size * scale, most).toFixed(1)}px`
  for (const source of [nodes, captions, names]) {
    source.data.font = Array.from(source.data.text_size, (size) => pixels(size))
    source.change.emit()
  }
  quietly(notes, {text_font_size: {value: pixels(nodes.data.x.length > 8 ? 0.72 : 0.55, 16)}})
  quietly(numbers, {text_font_size: {value: pixels(0.52, 16)}})
  extent.pixels = Math.min(scale, 40)
  choose.execute(plot)
  view.buttons.fit.hidden = view.buttons.out.hidden = state.zoom == 1
  view.buttons.reset.hidden = !extent.data.is_moved[0]
}

function zoom(factor, [x, y]) {
  const before = state.zoom
  state.zoom = before * factor < 1.01 ? 1 : Math.min(before * factor, MOST_ZOOM)
  state.centre = [x, y].map((fixed, at) => fixed + (state.centre[at] - fixed) * before / state.zoom)
  fit()
}

function pan(across, up) {
  state.centre = [state.centre[0] - across / state.scale, state.centre[1] + up / state.scale]
  fit()
}

// Move a node and its marks, and bend its arrows after it. The server routes them anew when it is dropped.
function shift(node, across, up) {
  const move = (data, row, share) => {
    for (const [name, column] of Object.entries(data)) {
      const by = /^(left|right|(.*_)?xs?)$/.test(name) ? across : /^(bottom|top|(.*_)?ys?)$/.test(name) ? up : 0
      if (by && column[row].length) column[row] = column[row].map((each, at, all) => each + by * share(name, at / (all.length - 1)))
      else if (by) column[row] += by * share(name, 0.5)
    }
  }
  for (const source of attached) {
    // A source without a column of nodes has a row for each.
    const owners = source.data.node ?? source.data.x.map((_, row) => row)
    owners.forEach((owner, row) => owner == node && move(source.data, row, () => 1))
    source.change.emit()
  }
  const {source: from, target: to} = edges.data
  from.forEach((_, row) => {
    const tail = +(from[row] == node), head = +(to[row] == node)
    if (tail || head) move(edges.data, row, (name, along) => (name.startsWith("head") ? head : tail + (head - tail) * along))
  })
  extent.shifts = (extent.shifts ?? 0) + 1
  choose.execute(plot)
}

const report = (...move) => (extent.tags = [extent.data.map[0], Date.now(), ...move])

function point({clientX, clientY}) {
  const box = view.canvas_view.el.getBoundingClientRect()
  return [view.frame.x_scale.invert(clientX - box.left), view.frame.y_scale.invert(clientY - box.top)]
}

function nodeAt(event) {
  const [x, y] = point(event), gaps = Array.from(nodes.data.x, (each, at) => Math.hypot(each - x, nodes.data.y[at] - y))
  const nearest = Math.min(...gaps)
  return nearest < 1.3 && is_movable ? gaps.indexOf(nearest) : -1
}

function addButtons() {
  const bar = Object.assign(document.createElement("div"), {className: "graph-buttons"})
  const add = (textContent, title, onclick) =>
    bar.appendChild(Object.assign(document.createElement("button"), {textContent, title, ariaLabel: title, onclick}))
  const focus = () => (chosen.data.node[0] >= 0 ? [chosen.data.x[0], chosen.data.y[0]] : state.centre)
  const showAll = () => Object.assign(state, {zoom: 1, whole: null})
  view.buttons = {
    reset: add("Reset layout", "Reset layout", () => (showAll(), report())),
    fit: add("Show all", "Show the whole graph", () => (showAll(), fit())),
    out: add("−", "Zoom out of the graph", () => zoom(1 / 1.6, state.centre)),
    in: add("+", "Zoom into the graph", () => zoom(1.6, focus())),
  }
  view.buttons.in.title += ", or hold Ctrl and turn the wheel." + (is_movable ? " Drag a node to move it; by touch, hold it first." : "")
  view.shadow_el.append(bar)
}

// The page keeps the plain wheel, and a finger that swipes unless the graph is zoomed.
function listen() {
  const pointers = new Map(), on = (kind, act) => view.el.addEventListener(kind, act, {passive: false})
  const allowTips = (active) => plot.toolbar.inspectors.forEach((tool) => {
    view.tool_views.get(tool)._move_exit()  // As if the pointer had left: an inactive tool keeps its tooltip open.
    quietly(tool, {active})
  })
  let grip = null
  on("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return
    event.preventDefault()
    zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 100), point(event))
  })
  on("pointerdown", (event) => {
    if (event.button || event.composedPath()[0].tagName == "BUTTON") return
    pointers.set(event.pointerId, event)
    if (pointers.size == 1) grip = {node: nodeAt(event), first: event, map: state.map}
  })
  on("pointermove", (event) => {
    const last = pointers.get(event.pointerId)
    if (!last) return (view.canvas_view.events_el.style.cursor = state.zoom > 1 || nodeAt(event) >= 0 ? "grab" : "")
    const gap = (from, to) => Math.hypot(from.clientX - to.clientX, from.clientY - to.clientY)
    if (!grip.action) {
      if (gap(grip.first, event) < SLIP && pointers.size == 1) return
      const isHeld = event.pointerType != "touch" || event.timeStamp - grip.first.timeStamp > HOLD
      grip.action = grip.node >= 0 && isHeld && pointers.size == 1 ? "drag" : "pan"
      allowTips(false)
    }
    pointers.set(event.pointerId, event)
    const other = [...pointers.values()].find((each) => each != event)
    if (grip.action == "drag") {
      if (!other && grip.map == state.map) {
        const frame = shown(), [x, y] = point(event).map((each, at) => clamp(each, frame[at] + 1, frame[at + 2] - 1))
        shift(grip.node, x - nodes.data.x[grip.node], y - nodes.data.y[grip.node])
      }
    } else if (other) zoom(gap(event, other) / Math.max(gap(last, other), 1), point(other))
    else if (state.zoom > 1) pan(event.clientX - last.clientX, event.clientY - last.clientY)
  })
  on("touchmove", (event) => {
    if (event.cancelable && (grip?.action == "drag" || state.zoom > 1 || pointers.size > 1)) event.preventDefault()
  })
  for (const kind of ["pointerup", "pointercancel"]) on(kind, (event) => {
    if (!pointers.delete(event.pointerId) || pointers.size) return
    const {node, action, map} = grip
    if (action == "drag" && map == state.map) report(node, nodes.data.x[node], nodes.data.y[node])
    if (action) allowTips(true)
    grip = null
  })
}

if (!view.buttons) listen()
if (!view.buttons?.in.isConnected) addButtons()
fit()
