#include "weir/driver/switches.h"

#include "weir/driver/output.h"
#include "weir/driver/plugin.h"
#include "weir/driver/trial.h"
#include "weir/view/html.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace weir {

namespace cl = llvm::cl;
using llvm::Error;
using llvm::Expected;

/// In a folder, each source gets a file of its own, so that one flag serves a whole build.
static std::string fileFor(const std::string &path, const llvm::Module &module, const char *extension) {
  if (!llvm::sys::fs::is_directory(path))
    return path;
  llvm::SmallString<128> file(path);
  llvm::sys::path::append(file, llvm::sys::path::filename(module.getSourceFileName()) + extension);
  return file.str().str();
}

static Expected<Statistics> optimizeInTrial(const Trial &trial, llvm::Module &module, Options options) {
  std::string unit = unitOf(module);
  if (Error error = trial.limitOf(unit).moveInto(options.bisectLimit))
    return error;
  Expected<Statistics> statistics = optimize(module, options);
  if (statistics)
    if (Error error = trial.report(unit, {module.getSourceFileName(), statistics->bisection}))
      return error;
  return statistics;
}

static Expected<Statistics> optimizeWithLimit(llvm::Module &module, const Options &options) {
  if (const char *folder = std::getenv(trialVariable))
    return optimizeInTrial(Trial(folder), module, options);
  Expected<Statistics> statistics = optimize(module, options);
  if (!statistics || !options.bisectLimit)
    return statistics;
  const auto &[steps, last] = statistics->bisection;
  *options.log << "weir: took " << std::min(steps, *options.bisectLimit) << " steps";
  if (last)
    *options.log << "; the last: pass '" << last->pass << "'"
                 << (last->function.empty() ? "" : " in '" + last->function + "'") << ' ' << last->what
                 << (last->place.empty() ? "" : " at " + last->place);
  *options.log << '\n';
  return statistics;
}

static void follow(History &history, Options &options) {
  options.afterPass = std::bind_front(&History::record, &history);
  options.onRemark = std::bind_front(&History::remark, &history);
  options.beforeLowering = [&history, next = std::move(options.beforeLowering)](Program &program) {
    history.finish(program);
    return next ? next(program) : Error::success();
  };
}

Switches::Switches(llvm::StringRef prefix)
    : html(names.save(prefix + "html"), cl::desc("Write a page that shows the graphs, pass by pass"),
           cl::value_desc("file")),
      savedInput(names.save(prefix + "save-input"), cl::desc("Write the module as Weir gets it, as bitcode"),
                 cl::value_desc("file")),
      functions(names.save(prefix + "function"), cl::desc("Show only this function; may be repeated"),
                cl::value_desc("name")),
      without(names.save(prefix + "without"), cl::desc("Leave these passes out"), cl::value_desc("a,b")),
      skip(names.save(prefix + "skip"), cl::desc("Neither optimize nor inline this function; may be repeated"),
           cl::value_desc("function")),
      plugins(names.save(prefix + "load"), cl::desc("Load passes from this shared library"), cl::value_desc("plugin")),
      bisectLimit(names.save(prefix + "bisect-limit"), cl::desc("Take only the first N steps, and name the last"),
                  cl::value_desc("N")),
      verifiesEach(names.save(prefix + "verify-each"), cl::desc("Verify the graph after each pass")) {}

Error Switches::loadPlugins() const {
  for (const std::string &path : plugins)
    if (Error error = loadPlugin(path))
      return error;
  return Error::success();
}

Error Switches::addTo(Options &options) const {
  for (const std::string &list : without) {
    Expected<std::vector<const Pass *>> passes = parsePasses(list);
    if (!passes)
      return passes.takeError();
    llvm::append_range(options.without, *passes);
  }
  llvm::append_range(options.skip, skip);
  options.verifiesEach |= verifiesEach;
  if (bisectLimit.getNumOccurrences() != 0)
    options.bisectLimit = bisectLimit;
  return Error::success();
}

Expected<Statistics> Switches::optimize(llvm::Module &module, Options options) const {
  // With the order of uses, which the lifter sees.
  if (!savedInput.empty())
    if (Error error = writeFile(fileFor(savedInput, module, ".bc"), [&](llvm::raw_ostream &out) {
          llvm::WriteBitcodeToFile(module, out, /*ShouldPreserveUseListOrder=*/true);
        }))
      return error;
  if (html.empty())
    return optimizeWithLimit(module, options);

  Expected<Page> page = Page::load();
  if (!page)
    return page.takeError();
  History history(functions);
  follow(history, options);
  Expected<Statistics> statistics = optimizeWithLimit(module, options);
  if (statistics)
    if (Error error = writeFile(fileFor(html, module, ".html"),
                                [&](llvm::raw_ostream &out) { page->print(out, module.getSourceFileName(), history); }))
      return error;
  return statistics;
}

} // namespace weir
