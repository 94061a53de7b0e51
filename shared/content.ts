import type { Content, ToolResult } from './tool.ts';

/** A piece of a result in words. What has no text is described in brackets. */
export function contentText(content: Content): string {
  switch (content.type) {
    case 'text':
      return content.text;
    case 'image':
    case 'audio':
      return `[${content.type}: ${content.mimeType}]`;
    case 'resource_link':
      return `[resource: ${content.name}, ${content.uri}]`;
    case 'resource':
      return content.resource.text ?? `[resource: ${content.resource.uri}]`;
  }
}

/** A result in words. Structured content stands in where the server sent no text. */
export function resultText({ content, structuredContent }: ToolResult): string {
  const pieces = content.map(contentText).filter((text) => text.trim() !== '');
  const hasText = content.some((piece) => piece.type === 'text' && piece.text.trim() !== '');
  if (!hasText && structuredContent != null) pieces.push(JSON.stringify(structuredContent));
  return pieces.join('\n');
}

/** A script's value in words. */
export function valueText(value: unknown, indent?: number): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, indent);
}
