/** Decodes UTF-8 or, after its byte order mark, UTF-16, which PowerShell and Notepad write. Removes the mark. */
export function decodeText(bytes: Buffer, options?: TextDecoderOptions): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding, options).decode(bytes);
}
