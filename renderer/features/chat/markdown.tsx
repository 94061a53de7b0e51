import { useEffect, useState } from 'react';
import { type Components, type PluginConfig, Streamdown } from 'streamdown';
import { isWebUrl } from '#shared/url.ts';

/** Without a plugin for it, HTML in an answer stays text. */
const NO_HTML: [] = [];
const CONTROLS = { table: false, code: { download: false } };

/** A link shows where it leads and opens in the browser. An image is only a link, since loading one tells its host. */
function Link({ href, children }: { href?: unknown; children?: React.ReactNode }) {
  const url = typeof href === 'string' ? URL.parse(href) : null;
  if (!isWebUrl(url)) return <span>{children}</span>;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noreferrer" className="text-primary underline">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  img: ({ src, alt }) => <Link href={src}>[Image{alt ? `: ${alt}` : ''}]</Link>,
  table: ({ children }) => (
    <div className="overflow-x-auto wrap-normal">
      <table>{children}</table>
    </div>
  ),
  thead: 'thead',
  tbody: 'tbody',
  tr: 'tr',
  th: 'th',
  td: 'td',
};

export function Markdown({ text, streaming }: { text: string; streaming: boolean }) {
  const [plugins, setPlugins] = useState<PluginConfig>();
  const hasCode = text.includes('```');
  useEffect(() => {
    if (hasCode) void import('@streamdown/code').then(({ code }) => setPlugins({ code }));
  }, [hasCode]);

  return (
    <Streamdown
      className="answer leading-relaxed wrap-anywhere"
      components={COMPONENTS}
      rehypePlugins={NO_HTML}
      plugins={plugins}
      controls={CONTROLS}
      lineNumbers={false}
      parseIncompleteMarkdown={streaming}
      isAnimating={streaming}
    >
      {text}
    </Streamdown>
  );
}
