#include "weir/view/html.h"

#include "weir/view/json.h"

#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>

namespace weir {

static constexpr std::array modules = {"boxes", "canvas", "changes", "details", "dom",
                                       "draw",  "layout", "main",    "model",   "packed"};
static constexpr llvm::StringLiteral engine = "elk-worker.min.js", placeholder = "<!-- parts -->";

static llvm::Expected<std::string> readPart(const llvm::Twine &name) {
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&readPart), &library);
  llvm::SmallString<128> path = llvm::sys::path::parent_path(library.dli_fname);
  llvm::sys::path::append(path, "weir", "page", name);
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::createStringError("cannot read the viewer's file '" + path + "': " + buffer.getError().message() +
                                   (name.str() == engine ? "; run 'npm ci' in Weir's source, and build again" : ""));
  return (*buffer)->getBuffer().str();
}

static void printPacked(llvm::raw_ostream &out, const llvm::Twine &id, llvm::StringRef packed) {
  out << R"(<script type="text/plain" id=")" << id << "\">" << packed << "</script>\n";
}

llvm::Expected<Page> Page::load() {
  Page page;
  llvm::raw_string_ostream out(page.parts);
  std::string text;
  if (llvm::Error error = readPart("page.html").moveInto(page.frame))
    return error;
  if (llvm::Error error = readPart("style.css").moveInto(text))
    return error;
  out << "<style>\n" << text << "</style>\n";
  if (llvm::Error error = readPart(engine).moveInto(text))
    return error;
  printPacked(out, "packed-engine", pack(text));
  // An import map is the one way for modules within a page to import each other.
  llvm::json::Object imports;
  for (std::string name : modules) {
    if (llvm::Error error = readPart(name + ".js").moveInto(text))
      return error;
    imports["weir/" + name] = "data:text/javascript;charset=utf-8;base64," + llvm::encodeBase64(text);
  }
  out << "<script type=\"importmap\">" << llvm::json::Value(llvm::json::Object{{"imports", std::move(imports)}})
      << "</script>\n";
  return page;
}

void Page::print(llvm::raw_ostream &out, llvm::StringRef title, const History &history) const {
  auto [before, after] = llvm::StringRef(frame).split(placeholder);
  out << before << parts;
  llvm::json::Value index = history.index();
  (*index.getAsObject())["title"] = asUnicode(title);
  printPacked(out, "packed-index", pack(llvm::formatv("{0}", index).str()));
  for (auto [number, graph] : llvm::enumerate(history.graphs))
    printPacked(out, "packed-" + llvm::Twine(number), graph);
  out << after;
}

} // namespace weir
