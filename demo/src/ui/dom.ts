/** Returns an element of index.html. */
export const getElement = <T extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as T;

export const formatInteger = (value: number) => Math.round(value).toLocaleString('en');

/** Converts camel case to sentence case: "RedNordicSweater" to "Red nordic sweater". */
export const formatLabel = (name: string) =>
  name
    .replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase());

export function showProgress(fraction: number, phase: string): void {
  getElement('loading').hidden = false;
  getElement<HTMLProgressElement>('progress').value = fraction;
  getElement('phase').textContent = formatLabel(phase);
}

export function hideProgress(): void {
  getElement('loading').hidden = true;
}

/** Shows `message` until it is clicked or replaced. An empty string hides the notice. */
export function showNotice(message: string): void {
  const notice = getElement('notice');
  notice.textContent = message;
  notice.hidden = !message;
  notice.onclick = () => showNotice('');
}
