// The plain box is painted, and can take keys, before the app's scripts compete with it.
const start = () => void import('./main.tsx');
if (document.hidden) start();
else requestAnimationFrame(() => setTimeout(start));
