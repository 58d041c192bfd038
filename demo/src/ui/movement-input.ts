import { getElement } from './dom.ts';

/** Camera-relative movement: `x` is right and `y` is forward, each in [-1, 1]. */
export interface MovementInput {
  x: number;
  y: number;
  isRunning: boolean;
}

/** Returns an input state that both the keyboard and the virtual joystick write to. */
export function createMovementInput(): MovementInput {
  const input: MovementInput = { x: 0, y: 0, isRunning: false };
  const pressedKeys = new Set<string>();
  const getKeyValue = (...codes: string[]) => Number(codes.some((code) => pressedKeys.has(code)));
  function applyKeys(): void {
    input.x = getKeyValue('KeyD', 'ArrowRight') - getKeyValue('KeyA', 'ArrowLeft');
    input.y = getKeyValue('KeyW', 'ArrowUp') - getKeyValue('KeyS', 'ArrowDown');
    input.isRunning = getKeyValue('ShiftLeft', 'ShiftRight') > 0;
  }
  function handleKeyEvent({ type, code, target, ctrlKey, metaKey }: KeyboardEvent): void {
    const isForFormControl = (target as Element).matches?.(
      code.startsWith('Arrow') ? 'input, select' : '[type=text], select',
    );
    if (type === 'keyup') pressedKeys.delete(code);
    else if (!isForFormControl && !ctrlKey && !metaKey) pressedKeys.add(code);
    applyKeys();
  }
  // Listen in the capture phase, because lil-gui stops the propagation of key events.
  addEventListener('keydown', handleKeyEvent, true);
  addEventListener('keyup', handleKeyEvent, true);
  addEventListener('blur', () => {
    pressedKeys.clear();
    applyKeys();
  });

  const joystick = getElement('joystick');
  function setJoystickOffset(x: number, y: number): void {
    const length = Math.max(1, Math.hypot(x, y));
    Object.assign(input, { x: x / length, y: y / length, isRunning: length > 1.1 });
    joystick.style.setProperty('--knob-offset', `${input.x * 70}% ${input.y * -70}%`);
  }
  joystick.onpointerdown = joystick.onpointermove = ({ type, pointerId, clientX, clientY }) => {
    if (type === 'pointerdown') joystick.setPointerCapture(pointerId);
    if (!joystick.hasPointerCapture(pointerId)) return;
    const { left, top, width } = joystick.getBoundingClientRect();
    setJoystickOffset((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / width);
  };
  joystick.onlostpointercapture = () => setJoystickOffset(0, 0);
  return input;
}
