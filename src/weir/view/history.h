// What happened to each function, pass by pass: the data of the page.
#pragma once

#include "weir/graph/program.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/JSON.h>

#include <map>
#include <set>

namespace weir {

/// Compressed, as the page's `DecompressionStream` reads it, and in Base64, so that no text can pass for markup.
std::string pack(llvm::StringRef bytes);

class History {
public:
  /// Follows the functions with these names, or all if there are none.
  explicit History(ArrayRef<std::string> names) { chosen.insert_range(names); }

  /// Keeps a graph, unless it is the same as its function's last.
  void record(llvm::StringRef pass, const Graph &graph);
  /// What was done belongs to the next graph of the function; what was missed, to the last.
  void remark(llvm::StringRef function, llvm::StringRef text, const llvm::DILocation *location, bool isMissed);
  /// Notes which functions are left, and which were never lifted.
  void finish(const Program &program);

  /// The functions and their steps. A step names its graph by its place in `graphs`.
  llvm::json::Value index() const;
  std::vector<std::string> graphs; ///< Packed JSON.

private:
  struct Record {
    llvm::json::Array steps, pending, missed;
    llvm::hash_code lastShape{0};
    bool isLeft = false;
    const char *skipReason = nullptr;
  };

  Record *recordOf(const std::string &name);
  void noteLines(const llvm::DILocation *location);

  llvm::StringSet<> chosen;
  llvm::MapVector<std::string, Record, std::map<std::string, unsigned>> records;
  llvm::MapVector<const llvm::DIFile *, std::set<unsigned>> lines;
};

} // namespace weir
