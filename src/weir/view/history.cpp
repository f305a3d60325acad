#include "weir/view/history.h"

#include "weir/view/json.h"
#include "weir/view/notation.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace weir {

namespace json = llvm::json;

static constexpr size_t maxLineBytes = 400;

std::string pack(llvm::StringRef bytes) {
  SmallVector<uint8_t, 0> compressed;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(bytes), compressed);
  return llvm::encodeBase64(compressed);
}

static llvm::hash_code shapeOf(const Graph &graph) {
  llvm::hash_code hash{1};
  for (Value id : graph.all()) {
    const Node &node = graph[id];
    hash = llvm::hash_combine(hash, node.op, node.flags, node.effects, node.detail, node.type);
    for (Value operand : graph.operands(id))
      hash = llvm::hash_combine(hash, operand.raw());
  }
  return hash;
}

/// Adds the wanted lines of a source file, if it can still be read.
static void addLines(const llvm::DIFile &file, const std::set<unsigned> &wanted, json::Object &found) {
  llvm::SmallString<128> path = file.getFilename();
  llvm::sys::path::make_absolute(file.getDirectory(), path);
  // A pipe would never end.
  if (!llvm::sys::fs::is_regular_file(path))
    return;
  if (auto source = llvm::MemoryBuffer::getFile(path))
    for (llvm::line_iterator line(**source, /*SkipBlanks=*/false); !line.is_at_end(); ++line)
      if (wanted.contains(line.line_number()))
        found[llvm::utostr(line.line_number())] = asUnicode(line->take_front(maxLineBytes));
}

History::Record *History::recordOf(const std::string &name) {
  return chosen.empty() || chosen.contains(name) ? &records[name] : nullptr;
}

void History::noteLines(const llvm::DILocation *location) {
  for (; location && location->getFile(); location = location->getInlinedAt())
    lines[location->getFile()].insert(location->getLine());
}

void History::record(llvm::StringRef pass, const Graph &graph) {
  Record *record = recordOf(nameOf(graph.function()));
  if (!record)
    return;
  json::Array done = std::exchange(record->pending, {});
  if (llvm::hash_code shape = shapeOf(graph); std::exchange(record->lastShape, shape) == shape)
    return;
  for (Value id : graph.all())
    noteLines(graph[id].location);
  std::string text;
  llvm::raw_string_ostream out(text);
  json::OStream stream(out);
  printJson(stream, graph);
  record->steps.push_back(json::Object{
      {"pass", pass.str()}, {"graph", graphs.size()}, {"size", graph.codeSize()}, {"remarks", std::move(done)}});
  graphs.push_back(pack(text));
}

void History::remark(llvm::StringRef function, llvm::StringRef text, const llvm::DILocation *location, bool isMissed) {
  Record *record = function.empty() ? nullptr : recordOf(function.str());
  if (!record)
    return;
  json::Object entry{{"text", asUnicode(text)}};
  if (location)
    entry["at"] = json::Array{asUnicode(location->getFilename()), location->getLine(), location->getColumn()};
  (isMissed ? record->missed : record->pending).push_back(std::move(entry));
}

void History::finish(const Program &program) {
  for (const Symbol &symbol : program.symbols)
    if (Record *record = symbol.graph || symbol.skipReason ? recordOf(nameOf(*symbol.global)) : nullptr) {
      record->isLeft = !symbol.isRemoved;
      record->skipReason = symbol.skipReason;
    }
}

json::Value History::index() const {
  json::Array functions;
  for (const auto &[name, record] : records)
    functions.push_back(json::Object{{"name", asUnicode(name)},
                                     {"title", asUnicode(llvm::demangle(name))},
                                     {"isLeft", record.isLeft},
                                     {"skipped", record.skipReason ? record.skipReason : ""},
                                     {"steps", json::Array(record.steps)},
                                     {"missed", json::Array(record.missed)}});
  json::Object sources;
  for (const auto &[file, wanted] : lines)
    addLines(*file, wanted,
             *sources.try_emplace(asUnicode(file->getFilename()), json::Object()).first->second.getAsObject());
  return json::Object{{"functions", std::move(functions)}, {"sources", std::move(sources)}};
}

} // namespace weir
