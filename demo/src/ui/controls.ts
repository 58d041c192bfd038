import { CREDITS_TEXT } from '../credits.ts';
import { MAX_CHARACTER_COUNT, type Settings } from '../settings.ts';
import { formatInteger, getElement } from './dom.ts';

/**
 * Binds the page's controls to the settings. A button with `data-set` applies that query string, and an input with a
 * `name` edits that setting. Returns a function that updates the controls from the settings.
 */
export function bindControls(
  settings: Readonly<Settings>,
  updateSettings: (changes: Partial<Settings>) => void,
  onFile: (file: File) => void,
): () => void {
  const buttons = [...document.querySelectorAll<HTMLButtonElement>('[data-set]')].map((button) => {
    const changes = Object.fromEntries(new URLSearchParams(button.dataset.set));
    button.onclick = () => button.ariaPressed === 'true' || updateSettings(changes);
    return { button, changes };
  });
  const inputs = [...document.querySelectorAll<HTMLInputElement>('input[name]')];
  for (const input of inputs) {
    input.onchange = () =>
      updateSettings({ [input.name]: input.type === 'checkbox' ? input.checked : input.valueAsNumber });
  }

  // The slider is logarithmic, and rounds to two significant digits.
  const slider = getElement<HTMLInputElement>('count');
  slider.max = String(Math.log10(MAX_CHARACTER_COUNT));
  slider.oninput = () => updateSettings({ count: Math.round(Number((10 ** slider.valueAsNumber).toPrecision(2))) });

  const fileInput = getElement<HTMLInputElement>('file');
  const submitFirstFile = (files?: FileList | null) => files?.[0] && onFile(files[0]);
  getElement('choose-file').onclick = () => fileInput.click();
  fileInput.onchange = () => {
    submitFirstFile(fileInput.files);
    fileInput.value = '';
  };
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    submitFirstFile(event.dataTransfer?.files);
  });
  getElement('credits').textContent = CREDITS_TEXT;

  return () => {
    const values: Record<string, unknown> = settings;
    for (const { button, changes } of buttons) {
      button.ariaPressed = String(Object.entries(changes).every(([name, value]) => values[name] === value));
    }
    for (const input of inputs)
      Object.assign(input, { [input.type === 'checkbox' ? 'checked' : 'value']: values[input.name] });
    if (document.activeElement !== slider) slider.valueAsNumber = Math.log10(settings.count);
    slider.ariaValueText = getElement('target-count').textContent = formatInteger(settings.count);
    getElement('stats').hidden = !settings.stats;
    document.body.classList.toggle('snow-debug', settings.snowDebug && settings.view === 'crowd');
    document.body.dataset.view = settings.view;
  };
}
