#include "weir/driver/trial.h"

#include "weir/driver/output.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace weir {

namespace fs = llvm::sys::fs;
using Fields = std::vector<std::string>;

// Names may be any bytes but this one.
static constexpr char separator = '\0';

static llvm::Error writeFields(const std::string &path, const Fields &fields) {
  return writeFile(path, [&](llvm::raw_ostream &out) { out << llvm::join(fields, llvm::StringRef(&separator, 1)); });
}

static llvm::Expected<Fields> readFields(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::createFileError(path, buffer.getError());
  SmallVector<llvm::StringRef, 8> fields;
  (*buffer)->getBuffer().split(fields, separator);
  return Fields(fields.begin(), fields.end());
}

static uint64_t numberIn(llvm::StringRef field) { return std::strtoull(field.str().c_str(), nullptr, 10); }

std::string unitOf(const llvm::Module &module) {
  std::string identity = module.getSourceFileName();
  // One source may be compiled twice with other flags. At link time, the functions depend on earlier limits.
  if (module.getModuleIdentifier() == identity && identity != "ld-temp.o")
    for (const llvm::Function &function : module)
      (identity += separator) += function.getName();
  return llvm::utohexstr(llvm::xxh3_64bits(identity));
}

llvm::Error Trial::setLimits(const TrialLimits &limits) const {
  std::ignore = fs::remove_directories(folder + "/reports");
  if (std::error_code code = fs::create_directory(folder + "/reports"))
    return llvm::createFileError(folder, code);
  Fields fields{llvm::utostr(limits.others)};
  for (const auto &[unit, limit] : limits.byUnit)
    fields.insert(fields.end(), {unit, llvm::utostr(limit)});
  return writeFields(folder + "/limits", fields);
}

llvm::Expected<uint64_t> Trial::limitOf(const std::string &unit) const {
  llvm::Expected<Fields> fields = readFields(folder + "/limits");
  if (!fields)
    return fields.takeError();
  for (size_t i = 1; i + 1 < fields->size(); i += 2)
    if ((*fields)[i] == unit)
      return numberIn((*fields)[i + 1]);
  return numberIn(fields->front());
}

llvm::Error Trial::report(const std::string &unit, const TrialReport &report) const {
  Fields fields{report.source, llvm::utostr(report.bisection.steps)};
  if (const std::optional<Step> &step = report.bisection.last)
    fields.insert(fields.end(), {step->pass, step->function, step->what, step->place});
  return writeFields(folder + "/reports/" + unit, fields);
}

llvm::Expected<std::map<std::string, TrialReport>> Trial::reports() const {
  std::map<std::string, TrialReport> found;
  std::error_code code;
  for (fs::directory_iterator file(folder + "/reports", code), end; !code && file != end; file.increment(code)) {
    Fields fields;
    if (llvm::Error error = readFields(file->path()).moveInto(fields))
      return error;
    if (fields.size() < 2)
      continue;
    TrialReport &report = found[llvm::sys::path::filename(file->path()).str()] = {fields[0], {numberIn(fields[1])}};
    if (fields.size() == 6)
      report.bisection.last = {fields[2], fields[3], fields[4], fields[5]};
  }
  if (code)
    return llvm::createFileError(folder, code);
  return found;
}

} // namespace weir
