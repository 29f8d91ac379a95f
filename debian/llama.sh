#!/usr/bin/env bash
# Builds the pinned llama-cpp-python with one CPU library for each class of processor. ggml loads
# the best of them at run time. The work folder may be kept, which makes a second build quick.
# usage: llama.sh WORK TARGET
set -euo pipefail
pin=$(grep '^llama-cpp-python==' requirements-dev.txt)
work=$1/${pin/==/-} target=$2/llama_cpp

# ggml's other variants add little, or need a newer compiler than Debian 12 has.
case $DEB_HOST_ARCH in
  arm64) variants='armv8.0_1|armv8.2_2' ;;
  amd64) variants='x64|sse42|haswell|skylakex|icelake' ;;
esac

source=$work/source-$DEB_HOST_ARCH build=$work/build-$DEB_HOST_ARCH
if [ ! -d "$source" ]; then
  "$PYTHON" -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$work" "$pin"
  mkdir -p "$source.new" && tar -xf "$work"/*.tar.gz -C "$source.new" --strip-components=1
  sed -Ei "/^ +ggml_add_cpu_backend_variant\(/{/\(($variants)[ )]/!d}" "$source.new/vendor/llama.cpp/ggml/src/CMakeLists.txt"
  mv "$source.new" "$source"
fi

# Outside git's reach, or llama.cpp would take edged's commit for its own.
GIT_CEILING_DIRECTORIES=$work CFLAGS="-ffile-prefix-map=$source=." CXXFLAGS="-ffile-prefix-map=$source=." \
  cmake -S "$source/vendor/llama.cpp" -B "$build" --log-level=WARNING \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$DEB_HOST_GNU_CPU" \
  -DCMAKE_C_COMPILER="$DEB_HOST_GNU_TYPE-gcc" -DCMAKE_CXX_COMPILER="$DEB_HOST_GNU_TYPE-g++" \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON -DCMAKE_INSTALL_RPATH='$ORIGIN' \
  -DCMAKE_PLATFORM_NO_VERSIONED_SONAME=ON -DBUILD_SHARED_LIBS=ON -DLLAMA_BUILD_COMMON=OFF \
  -DGGML_NATIVE=OFF -DGGML_BACKEND_DL=ON -DGGML_CPU_ALL_VARIANTS=ON -DGGML_CCACHE=OFF
cmake --build "$build" --target llama --parallel "$(nproc)" >"$build/log"

mkdir -p "$target/lib"
cp "$source"/llama_cpp/*.py "$target"
cp "$build"/bin/lib*.so "$target/lib"
cat "$source/LICENSE.md" "$source/vendor/llama.cpp/LICENSE" >"$target/LICENSE"
