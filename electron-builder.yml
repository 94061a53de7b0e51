appId: app.tributary.desktop
productName: Tributary
directories:
  output: dist
files:
  - out
  - '!**/node_modules/keytar/{build,src,script}'
  - '!**/node_modules/**/{docs,*.map}'
# A native module cannot be loaded from inside the archive.
asarUnpack:
  - '**/node_modules/keytar/prebuilds/**'
# keytar ships its binaries, and they work with any Electron.
npmRebuild: false
linux:
  executableName: tributary
  category: Development
  target: AppImage
mac:
  category: public.app-category.developer-tools
  target: dmg
win:
  target: nsis
