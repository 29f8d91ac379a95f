# Read at the start of llama.cpp's own build, to leave out what edged does not use.
set(LLAMA_BUILD_COMMON OFF)
