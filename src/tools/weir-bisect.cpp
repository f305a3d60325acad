// weir-bisect: finds the one step of Weir that makes a program fail its test. It builds the program again and
// again with limits: first on which modules are optimized at all, then on the steps within the guilty one.
#include "weir/driver/own_options.h"
#include "weir/driver/trial.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/WithColor.h>

namespace cl = llvm::cl;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace {

constexpr size_t maxOutputShown = 4000;

struct CommandLine : weir::OwnOptionsOnly {
  cl::opt<std::string> build{"build", cl::desc("A shell command that compiles the whole program anew"),
                             cl::value_desc("command"), cl::Required};
  cl::opt<std::string> test{"test", cl::desc("A shell command that succeeds if the program is right"),
                            cl::value_desc("command"), cl::Required};
  cl::opt<unsigned> timeout{"timeout", cl::desc("After this long a test has failed (default: 60; 0 for never)"),
                            cl::value_desc("seconds"), cl::init(60)};
};

struct Outcome {
  bool passes;
  std::map<std::string, weir::TrialReport> reports;
};

class Search {
public:
  Search(const CommandLine &line, const std::string &folder) : line(line), trial(folder), log(folder + "/output") {}

  Error run() {
    Expected<Outcome> whole = attempt({.others = weir::noLimit}, "all steps");
    if (!whole)
      return whole.takeError();
    if (whole->passes)
      return createStringError("the test passes with all of Weir's steps: there is no fault to find");
    Expected<Outcome> none = attempt({}, "no steps");
    if (!none)
      return none.takeError();
    if (!none->passes)
      return createStringError("the test fails even when Weir takes no step. The fault is in the program, the test, "
                               "LLVM, or lifting and lowering; or the test needs a longer --timeout" +
                               lastOutput());
    llvm::append_range(units, llvm::make_first_range(whole->reports));
    failing = std::move(*whole);
    Expected<uint64_t> count =
        firstFailing(units.size(), "modules", [&](uint64_t modules) { return through(modules); });
    if (!count)
      return count.takeError();
    return searchWithin(*count - 1);
  }

private:
  Error searchWithin(size_t position) {
    const std::string &unit = units[position];
    auto limitsFor = [&](uint64_t steps) {
      weir::TrialLimits limits = through(position);
      limits.byUnit[unit] = steps;
      return limits;
    };
    Expected<uint64_t> step = firstFailing(failing.reports[unit].bisection.steps, "steps", limitsFor);
    if (!step)
      return step.takeError();
    // A test that fails by chance leads anywhere, so both sides of the answer are tried once more.
    for (uint64_t steps : {*step - 1, *step}) {
      if (Error error = attempt(limitsFor(steps), llvm::Twine(steps) + " steps, to confirm").moveInto(failing))
        return error;
      if (failing.passes == (steps == *step) || (steps == *step && !failing.reports[unit].bisection.last))
        return createStringError("the build or the test does not give the same result each time");
    }
    printVerdict(failing.reports[unit], *step);
    return Error::success();
  }

  static void printVerdict(const weir::TrialReport &report, uint64_t number) {
    const weir::Step &step = *report.bisection.last;
    std::string readable = llvm::demangle(step.function);
    llvm::raw_ostream &out = llvm::outs();
    out << "file:     " << report.source << "\npass:     " << step.pass << '\n';
    if (!step.function.empty())
      out << "function: " << step.function << (readable == step.function ? "" : " (" + readable + ")") << '\n';
    out << "step:     " << number << ", which " << step.what << (step.place.empty() ? "" : " at " + step.place) << '\n'
        << "Compare this file's code under -fweir-bisect-limit=" << number - 1 << " and " << number
        << ". The step may also just expose undefined behaviour in the program.\n";
  }

  /// The first `count` modules are optimized, and no others.
  weir::TrialLimits through(size_t count) const {
    weir::TrialLimits limits;
    for (const std::string &unit : llvm::ArrayRef(units).take_front(count))
      limits.byUnit[unit] = weir::noLimit;
    return limits;
  }

  /// Given that 0 passes and `bad` fails, finds a number that fails where the one before it passes.
  Expected<uint64_t> firstFailing(uint64_t bad, const char *things,
                                  llvm::function_ref<weir::TrialLimits(uint64_t)> limitsFor) {
    for (uint64_t good = 0; good + 1 < bad;) {
      uint64_t middle = good + (bad - good) / 2;
      Expected<Outcome> outcome = attempt(limitsFor(middle), llvm::Twine(middle) + " " + things);
      if (!outcome)
        return outcome.takeError();
      (outcome->passes ? good : bad) = middle;
      if (!outcome->passes)
        failing = std::move(*outcome);
    }
    return bad;
  }

  Expected<Outcome> attempt(const weir::TrialLimits &limits, const llvm::Twine &title) {
    if (Error error = trial.setLimits(limits))
      return error;
    if (!succeeds(line.build, 0))
      return createStringError("the build failed with " + title + lastOutput());
    Outcome outcome{};
    if (Error error = trial.reports().moveInto(outcome.reports))
      return error;
    if (outcome.reports.empty())
      return createStringError("the build never ran Weir: it must compile everything anew (make -B), with weir-cc "
                               "or the plugin, at -O1 or above");
    outcome.passes = succeeds(line.test, line.timeout);
    llvm::errs() << "weir-bisect: " << title << ": " << (outcome.passes ? "passes" : "fails") << '\n';
    return outcome;
  }

  /// `timeout` ends the command's children too. It puts them out of reach of the terminal, so a build runs without.
  bool succeeds(const std::string &command, unsigned seconds) const {
    std::string limit = std::to_string(seconds);
    llvm::SmallVector<llvm::StringRef, 8> words{"env", "/bin/sh", "-c", command};
    if (seconds != 0)
      words.insert(words.begin() + 1, {"timeout", "--signal=KILL", limit});
    std::ignore = llvm::sys::fs::remove(log);
    return llvm::sys::ExecuteAndWait("/usr/bin/env", words, std::nullopt, {"", log, log}) == 0;
  }

  std::string lastOutput() const {
    auto buffer = llvm::MemoryBuffer::getFile(log);
    llvm::StringRef text = buffer ? (*buffer)->getBuffer().rtrim().take_back(maxOutputShown) : "";
    return text.empty() ? "" : (":\n" + text).str();
  }

  const CommandLine &line;
  weir::Trial trial;
  std::string log;
  std::vector<std::string> units;
  Outcome failing{}; ///< The latest that did.
};

Error run(const CommandLine &line) {
  llvm::SmallString<128> folder;
  if (std::error_code code = llvm::sys::fs::createUniqueDirectory("weir-bisect", folder))
    return createStringError("cannot make a temporary folder: " + code.message());
  llvm::scope_exit cleanUp([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  // Builds change their folder, and a cache would hand back objects from another trial.
  if (std::error_code code = llvm::sys::fs::make_absolute(folder))
    return llvm::errorCodeToError(code);
  setenv(weir::trialVariable, folder.c_str(), 1);
  setenv("CCACHE_DISABLE", "1", 1);
  return Search(line, folder.str().str()).run();
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM process(argc, argv);
  CommandLine line;
  cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << "weir-bisect " WEIR_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, "Names the pass and the function that make a program fail its test\n");
  if (Error error = run(line)) {
    llvm::WithColor::error(llvm::errs(), "weir-bisect") << llvm::toString(std::move(error)) << '\n';
    return 1;
  }
  return 0;
}
