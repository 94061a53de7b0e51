import { useEffect, useEffectEvent, useState } from 'react';

/** Takes the files that are dropped anywhere outside a dialog, and says whether some are being dragged. */
export function useFileDrop(onDrop: (files: FileList) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    const { dataTransfer, type, relatedTarget } = event;
    if (!dataTransfer?.types.includes('Files') || document.querySelector('form[role=dialog]')) return;
    event.preventDefault();
    setDragging(type === 'dragover' || (type === 'dragleave' && relatedTarget !== null));
    if (type === 'drop') onDrop(dataTransfer.files);
  });
  useEffect(() => {
    const over = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, (event) => handle(event), over);
    return () => over.abort();
  }, []);
  return isDragging;
}
