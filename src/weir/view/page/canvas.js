// Pans and zooms the drawing.

const margin = 16;
const [minScale, maxScale, minReadableScale] = [0.01, 4, 0.6];
/** A press that moves less than this many pixels is a click. */
const clickSlack = 4;

export class Canvas {
  /** Nothing has moved the view since `frame`. */
  isFramed = false;
  #view = { x: 0, y: 0, scale: 1 };

  constructor(surface, camera, onClick) {
    Object.assign(this, { surface, camera });
    surface.addEventListener("pointerdown", (press) => this.#drag(press, onClick));
    surface.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const { left, top } = surface.getBoundingClientRect();
        this.zoom(
          Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)),
          event.clientX - left,
          event.clientY - top,
        );
      },
      { passive: false },
    );
  }

  zoom(factor, aboutX = this.surface.clientWidth / 2, aboutY = this.surface.clientHeight / 2) {
    const { x, y, scale: old } = this.#view;
    const scale = Math.min(Math.max(old * factor, minScale), maxScale);
    this.#move(aboutX - ((aboutX - x) * scale) / old, aboutY - ((aboutY - y) * scale) / old, scale);
  }

  fit(bounds) {
    const { clientWidth, clientHeight } = this.surface;
    const scale = Math.min((clientWidth - 2 * margin) / bounds.width, (clientHeight - 2 * margin) / bounds.height, 1.2);
    this.#move((clientWidth - bounds.width * scale) / 2, margin, scale);
  }

  /** Shows all if it can be read at that size, and else the top at its full width. */
  frame(bounds) {
    this.fit(bounds);
    const scale = Math.min((this.surface.clientWidth - 2 * margin) / bounds.width, 1);
    if (this.#view.scale < minReadableScale) this.#centre(bounds, scale, margin / this.surface.clientHeight);
    this.isFramed = true;
  }

  bringIntoView(place) {
    const { x, y, scale } = this.#view;
    const [left, top] = [x + place.x * scale, y + place.y * scale];
    const isInView =
      left >= 0 &&
      top >= 0 &&
      left + place.width * scale <= this.surface.clientWidth &&
      top + place.height * scale <= this.surface.clientHeight;
    if (!isInView || scale < minReadableScale) this.#centre(place, Math.max(scale, minReadableScale), 0.4);
  }

  /** Keeps something where it is on the screen, though a new layout has moved it. */
  follow(old, place) {
    const { x, y, scale } = this.#view;
    this.#move(x + (old.x - place.x) * scale, y + (old.y - place.y) * scale, scale);
  }

  #centre(place, scale, shareAbove) {
    const { clientWidth, clientHeight } = this.surface;
    this.#move(
      clientWidth / 2 - (place.x + place.width / 2) * scale,
      clientHeight * shareAbove - place.y * scale,
      scale,
    );
  }

  #move(x, y, scale) {
    this.#view = { x, y, scale };
    this.isFramed = false;
    this.camera.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  #drag(press, onClick) {
    if (press.button !== 0) return;
    const { x, y, scale } = this.#view;
    const listening = new AbortController();
    const on = (name, listener) => window.addEventListener(name, listener, { signal: listening.signal });
    let hasMoved = false;
    on("pointermove", ({ clientX, clientY }) => {
      const [dx, dy] = [clientX - press.clientX, clientY - press.clientY];
      hasMoved ||= Math.hypot(dx, dy) > clickSlack;
      if (hasMoved) this.#move(x + dx, y + dy, scale);
    });
    on("pointercancel", () => listening.abort());
    on("pointerup", () => {
      listening.abort();
      if (!hasMoved) onClick(press.target);
    });
  }
}
