/** The app's own text for any status code. */
export type StatusTexts<Code extends string> = Readonly<Partial<Record<Code, string>>>;

export function reword<Code extends string>(status: { code: Code; text: string }, texts?: StatusTexts<Code>): void {
  status.text = texts?.[status.code] ?? status.text;
}
