// libNVVM and nvJitLink are libraries with no command line. This is one:
//   driver LIBNVVM compile IN OUT OPTION...   turns LLVM IR into PTX, or into LTO IR under -gen-lto
//   driver NVJITLINK link IN OUT OPTION...    turns LTO IR into a cubin
//   driver NVJITLINK version                  prints nvJitLink's version
//   driver LIBNVVM ir-version                 prints the version of the IR that libNVVM reads
// Logs go to standard error. It loads a library by its path, and so needs none of CUDA's headers.
#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

static void *library;
static std::ofstream output;

[[noreturn]] static void stop(const char *reason) {
  std::cerr << "error: " << reason << "\n";
  std::exit(2);
}

// Each function that is used here returns 0 for success.
template <class... Args> static int call(const std::string &name, Args... args) {
  void *function = dlsym(library, name.c_str());
  if (!function) stop(dlerror());
  return reinterpret_cast<int (*)(Args...)>(function)(args...);
}

static std::string fetch(void *handle, const std::string &getter) {
  size_t size = 0;
  if (!handle || call(getter + "Size", handle, &size) || size == 0) return "";
  std::string bytes(size, '\0');
  call(getter, handle, &bytes[0]);
  return bytes;
}

static int finish(int status, void *handle, const char *logGetter, const char *resultGetter) {
  std::cerr << fetch(handle, logGetter).c_str();
  if (status != 0) {
    std::cerr << "\nerror: status " << status << "\n";
    return 1;
  }
  if (!(output << fetch(handle, resultGetter) << std::flush)) stop("the result cannot be written");
  return 0;
}

static int compile(const std::string &ir, int optionCount, char **options) {
  void *program = nullptr;
  int status = call("nvvmCreateProgram", &program);
  if (!status) status = call("nvvmAddModuleToProgram", program, ir.data(), ir.size(), "probe");
  if (!status) status = call("nvvmCompileProgram", program, optionCount, options);
  return finish(status, program, "nvvmGetProgramLog", "nvvmGetCompiledResult");
}

static int link(const std::string &ir, int optionCount, char **options) {
  const int ltoIr = 3;
  void *linker = nullptr;
  int status = call("nvJitLinkCreate", &linker, optionCount, options);
  if (!status) status = call("nvJitLinkAddData", linker, ltoIr, ir.data(), ir.size(), "probe");
  if (!status) status = call("nvJitLinkComplete", linker);
  return finish(status, linker, "nvJitLinkGetErrorLog", "nvJitLinkGetLinkedCubin");
}

int main(int argc, char **argv) {
  if (argc < 3) stop("name a library, and what to do with it");
  library = dlopen(argv[1], RTLD_NOW);
  if (!library) stop(dlerror());
  const std::string action = argv[2];
  if (argc < 5) {
    int major = 0, minor = 0, unused = 0;
    call(action == "version" ? "nvJitLinkVersion" : "nvvmIRVersion", &major, &minor, &unused, &unused);
    std::cout << major << "." << minor << "\n";
    return 0;
  }
  std::ifstream file(argv[3], std::ios::binary);
  if (!file) stop("the source cannot be read");
  const std::string input{std::istreambuf_iterator<char>(file), {}};
  output.open(argv[4], std::ios::binary);
  return (action == "link" ? link : compile)(input, argc - 5, argv + 5);
}
