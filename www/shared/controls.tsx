import { type MouseEvent, type ReactNode, useRef, useState } from "react";

/** A second key press within this time is the keyboard's double-click. */
const DOUBLE_PRESS_MS = 500;

/** A ref for a control that may vanish while it has the focus. The focus then moves to the box around it. */
export function keepFocusNear(control: HTMLElement | null) {
  return () => {
    if (document.activeElement !== control) return;
    const boxes: HTMLElement[] = [];
    for (let box = control?.parentElement; box; box = box.parentElement) {
      if (box.hasAttribute("tabindex")) boxes.push(box);
    }
    // React removes the control after this, and perhaps some of the boxes too.
    queueMicrotask(() => boxes.find((box) => box.isConnected)?.focus({ preventScroll: true }));
  };
}

interface ButtonProps {
  enabled?: boolean;
  kind?: "primary" | "chip" | "link";
  /** Each click of a double-click counts, as on a button that steps. */
  repeats?: boolean;
  onClick(): void;
  children: ReactNode;
}

/** It stays focusable while it is off, so that a keyboard user keeps their place when an action lapses. */
export function Button({ enabled = true, kind, repeats, onClick, children }: ButtonProps) {
  const pressedAt = useRef(-Infinity);
  function press({ detail: clicks, timeStamp }: MouseEvent): void {
    const isDouble = clicks > 1 || (clicks === 0 && timeStamp - pressedAt.current < DOUBLE_PRESS_MS);
    pressedAt.current = timeStamp;
    if (enabled && (repeats || !isDouble)) onClick();
  }
  return (
    <button ref={keepFocusNear} type="button" className={kind} aria-disabled={!enabled} onClick={press}>
      {children}
    </button>
  );
}

interface FileButtonProps {
  accept?: string;
  onPick(file: File): void;
  children: ReactNode;
}

export function FileButton({ accept, onPick, children }: FileButtonProps) {
  return (
    <label className="button">
      {children}
      <input
        type="file"
        className="unseen"
        accept={accept}
        onChange={({ target }) => {
          if (target.files?.[0]) onPick(target.files[0]);
          // Picking the same file again must also count as a change.
          target.value = "";
        }}
      />
    </label>
  );
}

interface SwitchProps {
  on: boolean;
  onChange(on: boolean): void;
  disabled?: boolean;
  children: ReactNode;
}

export function Switch({ on, onChange, disabled, children }: SwitchProps) {
  return (
    <label className="switch">
      <input type="checkbox" checked={on} disabled={disabled} onChange={(event) => onChange(event.target.checked)} />
      <span>{children}</span>
    </label>
  );
}

interface ComposerProps {
  label: string;
  /** The button's text. */
  action?: string;
  /** Under this name, what was typed outlives the field and a reload. */
  keptAs?: string;
  /** Dims the button. `onSend` is still called, so that it can say why the text cannot be sent. */
  enabled?: boolean;
  /** Says whether the text was taken. If it was not, it stays in the field. */
  onSend(text: string): boolean;
  onType?(): void;
  children?: ReactNode;
}

export function Composer({ label, action = "Send", keptAs, enabled = true, onSend, onType, children }: ComposerProps) {
  const [text, setText] = useState(() => (keptAs && sessionStorage.getItem(keptAs)) ?? "");
  function change(next: string): void {
    setText(next);
    if (keptAs && next) sessionStorage.setItem(keptAs, next);
    else if (keptAs) sessionStorage.removeItem(keptAs);
    if (next) onType?.();
  }
  return (
    <form
      className="composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim() && onSend(text)) change("");
      }}
    >
      <input aria-label={label} placeholder={label} value={text} onChange={({ target }) => change(target.value)} />
      {children}
      <button type="submit" className="primary" aria-disabled={!enabled}>
        {action}
      </button>
    </form>
  );
}

export function Status({ tone, children }: { tone: "quiet" | "ai" | "person" | "alarm"; children: ReactNode }) {
  return (
    <p role="status" aria-live="polite" className={`status ${tone}`}>
      {children}
    </p>
  );
}

export function Problem({ children }: { children: string | undefined }) {
  return (
    <p role="alert" className="problem">
      {children}
    </p>
  );
}
