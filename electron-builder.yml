appId: app.tributary.desktop
productName: Tributary
directories:
  output: dist
files:
  - out
  - '!**/node_modules/keytar/{build,src,script}'
  - '!**/node_modules/**/{docs,*.map}'
  # llama.cpp is never built here, so its source can go.
  - '!**/node_modules/node-llama-cpp/{bins,templates,llama/gitRelease.bundle}'
  # Vulkan serves the same cards as CUDA at a sixth of the size.
  - '!**/node_modules/@node-llama-cpp/*-cuda{,-ext}/**'
  - '!**/node_modules/@node-llama-cpp/!(*-${arch}|*-${arch}-*)/**'
# A native module cannot be loaded from inside the archive.
asarUnpack:
  - '**/node_modules/keytar/prebuilds/**'
  - '**/node_modules/@node-llama-cpp/*/bins/**'
# keytar and node-llama-cpp ship their binaries, and those work with any Electron.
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
