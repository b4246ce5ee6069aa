// NVRTC is a library with no command line. This is one, for the proofs of the header:
//   driver LIBRARY                  prints NVRTC's version, then each target that it knows
//   driver LIBRARY FILE OPTION...   prints the PTX, and NVRTC's log on standard error
// It loads the library by its path, and so needs none of CUDA's headers.
#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

static void *library;

[[noreturn]] static void stop(const char *reason) {
  std::cerr << "error: " << reason << "\n";
  std::exit(2);
}

// Each function of NVRTC that is used here returns 0 for success.
template <class... Args> static int call(const char *name, Args... args) {
  void *function = dlsym(library, name);
  if (!function) stop(dlerror());
  return reinterpret_cast<int (*)(Args...)>(function)(args...);
}

static std::string text(void *program, const char *sizeGetter, const char *getter) {
  size_t size = 0;
  call(sizeGetter, program, &size);
  std::vector<char> bytes(size + 1);
  call(getter, program, bytes.data());
  return bytes.data();
}

static int describe() {
  int major = 0, minor = 0, count = 0;
  call("nvrtcVersion", &major, &minor);
  call("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> targets(count);
  call("nvrtcGetSupportedArchs", targets.data());
  std::cout << major << "." << minor << "\n";
  for (int target : targets) std::cout << "sm_" << target << "\n";
  return 0;
}

static int compile(const char *path, int optionCount, char **options) {
  std::ifstream file(path);
  if (!file) stop("the source cannot be read");
  std::stringstream source;
  source << file.rdbuf();
  void *program = nullptr, *none = nullptr;
  if (call("nvrtcCreateProgram", &program, source.str().c_str(), path, 0, none, none)) stop("NVRTC made no program");
  int status = call("nvrtcCompileProgram", program, optionCount, options);
  std::cerr << text(program, "nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
  if (status != 0) return 1;
  std::cout << text(program, "nvrtcGetPTXSize", "nvrtcGetPTX");
  return 0;
}

int main(int argc, char **argv) {
  if (argc < 2) stop("name NVRTC's library");
  library = dlopen(argv[1], RTLD_NOW);
  if (!library) stop(dlerror());
  return argc == 2 ? describe() : compile(argv[2], argc - 3, argv + 3);
}
