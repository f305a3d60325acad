#include "weir/driver/output.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>

namespace weir {

using llvm::Error;

static Error produceInto(llvm::raw_fd_ostream &file, llvm::function_ref<void(llvm::raw_ostream &)> produce) {
  produce(file);
  file.flush();
  std::error_code code = file.error();
  file.clear_error();
  return llvm::errorCodeToError(code);
}

static Error replace(const std::string &path, llvm::function_ref<void(llvm::raw_ostream &)> produce) {
  namespace fs = llvm::sys::fs;
  // A device or a pipe cannot be replaced, and has no old contents to keep.
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    std::error_code code;
    llvm::raw_fd_ostream file(path, code);
    return code ? llvm::errorCodeToError(code) : produceInto(file, produce);
  }
  llvm::SmallString<128> target(path);
  if (fs::is_symlink_file(path) && fs::real_path(path, target))
    target = path;
  // LLVM's own temporary files take each `%` in a path for a random digit.
  std::string temporary = (target + ".tmp-" + llvm::utohexstr(llvm::sys::Process::GetRandomNumber())).str();
  std::error_code code;
  llvm::raw_fd_ostream file(temporary, code, fs::CD_CreateNew);
  if (code)
    return llvm::errorCodeToError(code);
  llvm::sys::RemoveFileOnSignal(temporary);
  llvm::FileRemover remover(temporary);
  if (Error error = produceInto(file, produce))
    return error;
  return llvm::errorCodeToError(fs::rename(temporary, target));
}

Error writeFile(const std::string &path, llvm::function_ref<void(llvm::raw_ostream &)> produce) {
  if (Error error = replace(path, produce))
    return llvm::createStringError("cannot write '" + path +
                                   "': " + llvm::errorToErrorCode(std::move(error)).message());
  return Error::success();
}

} // namespace weir
