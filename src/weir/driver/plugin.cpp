#include "weir/driver/plugin.h"

#include <llvm/Support/DynamicLibrary.h>

namespace weir {

llvm::Error loadPlugin(llvm::StringRef path) {
  auto failure = [&](const llvm::Twine &cause) {
    return llvm::createStringError("cannot load '" + path + "': " + cause);
  };
  // Without a slash, the loader would search the system's folders.
  std::string file = (path.contains('/') ? "" : "./") + path.str(), cause;
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary(file.c_str(), &cause);
  if (!library.isValid())
    return failure(cause);
  auto describe = reinterpret_cast<const Plugin *(*)()>(library.getAddressOfSymbol("weirPlugin"));
  if (!describe)
    return failure("it lists no passes with WEIR_PLUGIN");
  const Plugin &plugin = *describe();
  if (llvm::StringRef(plugin.version) != WEIR_VERSION)
    return failure(llvm::Twine("it was built for Weir ") + plugin.version + ", and this is " WEIR_VERSION);
  for (const Pass &pass : plugin.passes)
    if (llvm::Error error = registerPass(pass))
      return failure(llvm::toString(std::move(error)));
  return llvm::Error::success();
}

} // namespace weir
