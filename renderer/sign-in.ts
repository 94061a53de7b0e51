// The sign-in popup's address bar. The main process puts what it should show in the fragment.
function show(): void {
  for (const [id, text] of new URLSearchParams(location.hash.slice(1)))
    document.getElementById(id)?.replaceChildren(text);
}

addEventListener('hashchange', show);
show();
