// weir-opt: LLVM IR in, optimized LLVM IR out.
#include "weir/driver/output.h"
#include "weir/driver/own_options.h"
#include "weir/driver/switches.h"
#include "weir/view/dot.h"
#include "weir/view/json.h"
#include "weir/view/print.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/WithColor.h>

#include <csignal>
#include <malloc.h>
#include <unistd.h>

namespace cl = llvm::cl;
using llvm::Error;
using llvm::Expected;
using weir::Level;

namespace {

enum class Format : uint8_t { Llvm, Rvsdg, Dot, Json };

struct CommandLine : weir::OwnOptionsOnly {
  CommandLine() : OwnOptionsOnly({"pass-remarks", "pass-remarks-missed"}) {}

  cl::opt<std::string> input{cl::Positional, cl::desc("<input .ll or .bc, or ->"), cl::init("-")};
  cl::opt<std::string> output{"o", cl::desc("Where to write (default: standard output)"), cl::value_desc("file"),
                              cl::init("-")};
  cl::opt<bool> text{"S", cl::desc("Write LLVM's text form, not bitcode")};
  cl::opt<Format> format{"emit", cl::desc("What to write:"), cl::init(Format::Llvm),
                         cl::values(clEnumValN(Format::Llvm, "llvm", "LLVM IR (the default)"),
                                    clEnumValN(Format::Rvsdg, "rvsdg", "The graphs as text"),
                                    clEnumValN(Format::Dot, "dot", "The graphs for Graphviz"),
                                    clEnumValN(Format::Json, "json", "The graphs as JSON"))};
  cl::opt<Level> level{cl::desc("Optimization level (default: -O2):"), cl::init(Level::O2),
                       cl::values(clEnumValN(Level::O0, "O0", "Optimize nothing"),
                                  clEnumValN(Level::O1, "O1", "The same as -O2"),
                                  clEnumValN(Level::O2, "O2", "Optimize"), clEnumValN(Level::O3, "O3", "Inline more"),
                                  clEnumValN(Level::Os, "Os", "Inline little"),
                                  clEnumValN(Level::Oz, "Oz", "Inline only to save space"))};
  cl::opt<std::string> passes{"passes", cl::desc("Run these passes, not a level's; 'none' only lifts and lowers"),
                              cl::value_desc("a,b")};
  weir::Switches switches{""};
  cl::opt<bool> listsPasses{"list-passes", cl::desc("List the passes")};
  cl::opt<uint64_t> seed{"seed", cl::desc("The seed of 'shuffle'"), cl::value_desc("N")};
  cl::opt<bool> shufflesEach{"shuffle-each", cl::desc("Run 'shuffle' after each pass")};
  cl::opt<bool> timesPasses{"time-passes", cl::desc("Print the time that each pass took")};
  cl::list<std::string> printAfter{"print-after", cl::desc("Print the graph after this pass, or after 'lift'"),
                                   cl::value_desc("pass"), cl::CommaSeparated};
  cl::opt<std::string> statistics{"stats-json", cl::desc("Write counts of functions lifted and skipped"),
                                  cl::value_desc("file")};
};

Expected<weir::Options> optionsFrom(const CommandLine &line) {
  weir::Options options{.level = line.level,
                        .seed = line.seed,
                        .shufflesEach = line.shufflesEach,
                        .timesPasses = line.timesPasses,
                        .countsExits = !line.statistics.empty()};
  if (line.passes.getNumOccurrences() != 0)
    if (Error error = weir::parsePasses(line.passes).moveInto(options.passes))
      return error;
  if (Error error = line.switches.addTo(options))
    return error;
  if (!line.switches.functions.empty() && line.format == Format::Llvm && line.switches.html.empty())
    return llvm::createStringError("--function chooses what --html and --emit show: give one of them");
  for (const std::string &name : line.printAfter) {
    if (name != "lift")
      if (Error error = weir::findPass(name).takeError())
        return error;
    options.printAfter.push_back(name);
  }
  return options;
}

/// With `hasBrokenDebugInfo`, that is noted there and is no error.
Error verify(const llvm::Module &module, const llvm::Twine &what, bool *hasBrokenDebugInfo = nullptr) {
  std::string faults;
  llvm::raw_string_ostream out(faults);
  return llvm::verifyModule(module, &out, hasBrokenDebugInfo)
             ? llvm::createStringError(what + ": " + llvm::StringRef(faults).rtrim())
             : Error::success();
}

Expected<std::unique_ptr<llvm::Module>> read(const std::string &path, llvm::LLVMContext &context) {
  std::string name = path == "-" ? "standard input" : "'" + path + "'";
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return llvm::createStringError("cannot read " + name + ": " + buffer.getError().message());
  llvm::StringRef contents = (*buffer)->getBuffer();
  contents.consume_front("\xEF\xBB\xBF");
  if (contents.trim().empty())
    return llvm::createStringError(name + " is empty");

  llvm::SMDiagnostic fault;
  std::unique_ptr<llvm::Module> module = llvm::parseIR({contents, (*buffer)->getBufferIdentifier()}, fault, context);
  if (!module) {
    std::string place = fault.getLineNo() > 0
                            ? llvm::formatv("line {0}, column {1}: ", fault.getLineNo(), fault.getColumnNo() + 1).str()
                            : "";
    return llvm::createStringError(name + " is not valid LLVM IR: " + place + fault.getMessage());
  }
  if (unsigned version = llvm::getDebugMetadataVersionFromModule(*module);
      version != llvm::DEBUG_METADATA_VERSION && llvm::StripDebugInfo(*module))
    llvm::WithColor::warning(llvm::errs(), "weir-opt")
        << "ignoring debug info of version " << version << " in " << name << '\n';
  bool hasBrokenDebugInfo = false;
  if (Error error = verify(*module, name + " is not valid LLVM IR", &hasBrokenDebugInfo))
    return error;
  if (hasBrokenDebugInfo) {
    llvm::WithColor::warning(llvm::errs(), "weir-opt") << "ignoring invalid debug info in " << name << '\n';
    llvm::StripDebugInfo(*module);
    if (Error error = verify(*module, name + " is not valid LLVM IR"))
      return error;
  }
  return module;
}

/// Prints the chosen functions' graphs, or all.
Error printGraphs(llvm::raw_ostream &out, weir::Program &program, Format format, llvm::ArrayRef<std::string> names) {
  std::vector<const weir::Graph *> graphs;
  for (const weir::Symbol &symbol : program.symbols)
    if (symbol.graph && names.empty())
      graphs.push_back(&*symbol.graph);
  for (const std::string &name : names) {
    const weir::Symbol *symbol = program.symbolOf(program.context.module.getFunction(name));
    if (!symbol || !symbol->graph)
      return llvm::createStringError("the function '" + name + "' has no graph: " +
                                     (symbol && symbol->skipReason
                                          ? llvm::Twine("it was skipped (") + symbol->skipReason + ")"
                                          : "it was inlined everywhere, or unused; --html shows it until then"));
    graphs.push_back(&*symbol->graph);
  }

  if (format == Format::Json) {
    llvm::json::OStream json(out, /*IndentSize=*/1);
    json.array([&] {
      for (const weir::Graph *graph : graphs)
        weir::printJson(json, *graph);
    });
    out << '\n';
  } else if (format == Format::Rvsdg && names.empty()) {
    weir::print(out, program);
  } else {
    for (const weir::Graph *graph : graphs)
      if (format == Format::Dot)
        weir::printDot(out, *graph);
      else
        weir::print(out, *graph);
  }
  return Error::success();
}

/// In a whole build, most modules lack a function that is named. Here that is a mistake.
Error checkFunctionNames(const llvm::Module &module, const weir::Switches &switches) {
  for (const auto *names : {&switches.functions, &switches.skip})
    for (const std::string &name : *names)
      if (const llvm::Function *function = module.getFunction(name); !function || function->isDeclaration())
        return llvm::createStringError("the input defines no function '" + name + "'");
  return Error::success();
}

Error run(const CommandLine &line) {
  if (Error error = line.switches.loadPlugins())
    return error;
  if (line.listsPasses) {
    for (const weir::Pass &pass : weir::allPasses())
      llvm::outs() << llvm::formatv("{0,-14} {1}\n", pass.name, pass.description);
    return Error::success();
  }
  Expected<weir::Options> options = optionsFrom(line);
  if (!options)
    return options.takeError();
  // Whoever asks only for a page wants no IR.
  bool writesOutput =
      line.switches.html.empty() || line.output.getNumOccurrences() != 0 || line.text || line.format != Format::Llvm;
  if (writesOutput && line.output == "-" && !line.text && line.format == Format::Llvm && llvm::outs().is_displayed())
    return llvm::createStringError("bitcode is not for a terminal: give -o FILE or -S");

  // Neither is ever freed: that would take a tenth of the run.
  static auto *const context = new llvm::LLVMContext;
  static llvm::Module *module = nullptr;
  auto parsed = read(line.input, *context);
  if (!parsed)
    return parsed.takeError();
  module = parsed->release();

  if (Error error = checkFunctionNames(*module, line.switches))
    return error;

  std::string graphs;
  if (line.format != Format::Llvm)
    options->beforeLowering = [&](weir::Program &program) {
      llvm::raw_string_ostream out(graphs);
      return printGraphs(out, program, line.format, line.switches.functions);
    };
  options->reproduction = "run weir-opt with the arguments above; --skip=FUNCTION or --without=PASS may avoid it";
  Expected<weir::Statistics> statistics = line.switches.optimize(*module, *options);
  if (!statistics)
    return statistics.takeError();
  if (Error error = verify(*module, "internal error: the output is not valid"))
    return error;

  if (!line.statistics.empty()) {
    llvm::json::Object skipped;
    for (const auto &[reason, count] : statistics->skipped)
      skipped[reason] = count;
    llvm::json::Value report = llvm::json::Object{{"functions", statistics->functions},
                                                  {"lifted", statistics->lifted},
                                                  {"exits", statistics->exits},
                                                  {"skipped", std::move(skipped)}};
    if (Error error =
            weir::writeFile(line.statistics, [&](llvm::raw_ostream &out) { out << llvm::formatv("{0:2}\n", report); }))
      return error;
  }
  if (!writesOutput)
    return Error::success();
  return weir::writeFile(line.output, [&](llvm::raw_ostream &out) {
    if (line.format != Format::Llvm)
      out << graphs;
    else if (line.text)
      module->print(out, nullptr);
    else
      llvm::WriteBitcodeToFile(*module, out);
  });
}

#ifdef WEIR_SHARED_TWIN
/// Replaces the process by the build of this tool that uses libweir.so. Returns only if that fails.
Error handOver(char **argv) {
  llvm::SmallString<128> twin(llvm::sys::fs::getMainExecutable(argv[0], nullptr));
  llvm::sys::path::remove_filename(twin);
  llvm::sys::path::append(twin, WEIR_SHARED_TWIN);
  execv(twin.c_str(), argv);
  return llvm::createStringError("cannot run '" + twin + "': " + llvm::errnoAsErrorCode().message());
}
#endif

Error runOrHandOver(const CommandLine &line, [[maybe_unused]] char **argv) {
#ifdef WEIR_SHARED_TWIN
  if (!line.switches.plugins.empty() || !line.switches.html.empty())
    return handOver(argv);
#endif
  return run(line);
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM process(argc, argv);
  llvm::setBugReportMsg("weir-opt crashed. Please report this to Weir's maintainers, with the input.\n");
  // A limit on file sizes is then an error in writing, and no crash.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
  // Each sweep frees about as much as the next needs: handing that back would only cause page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
#endif
  // Reading would otherwise verify a module with debug information a second time, and abort on a fault.
  cl::getRegisteredOptions()["disable-auto-upgrade-debug-info"]->addOccurrence(0, "", "true");
  CommandLine line;
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "weir-opt " WEIR_VERSION " (LLVM " LLVM_VERSION_STRING ")\n"; });
  cl::ParseCommandLineOptions(argc, argv, "Optimizes LLVM IR on the RVSDG\n");
  if (Error error = runOrHandOver(line, argv)) {
    llvm::WithColor::error(llvm::errs(), "weir-opt") << llvm::toString(std::move(error)) << '\n';
    return 1;
  }
  return 0;
}
