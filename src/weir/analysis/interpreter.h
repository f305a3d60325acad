// Runs functions at compile time, on constants and on the variables that it is allowed to know.
#pragma once

#include "weir/graph/program.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace weir {

class Interpreter {
public:
  /// A constant, or an address in one of the interpreter's own slots.
  struct Datum {
    llvm::Constant *constant = nullptr;
    uint32_t slot = noIndex;
    int64_t offset = 0;

    explicit operator bool() const { return constant != nullptr || slot != noIndex; }
  };
  struct Cell {
    uint64_t bytes;
    Datum datum;
  };
  /// By offset. In a variable, each is one whole scalar of its type.
  using Cells = std::map<uint64_t, Cell>;

  /// A call that must still be made when the program starts.
  struct Registration {
    Node call;
    SmallVector<Value, 4> operands;
  };

  /// `isKnown` says whether a variable still has its initializer, and may be given another.
  Interpreter(Program &program, llvm::function_ref<bool(const llvm::GlobalVariable &)> isKnown)
      : program(program), layout(program.context.layout), isKnown(isKnown) {}

  /// Runs one node whose operands are these constants. If it cannot, nothing has changed.
  /// Else gives its value, which is empty if it has none.
  std::optional<Value> run(const Graph &graph, Value id, ArrayRef<Value> operands);
  /// The same for a whole function without parameters.
  bool run(const Symbol &lambda);

  llvm::MapVector<llvm::GlobalVariable *, Cells> variables;
  SmallVector<Registration, 2> registrations;

private:
  struct Place {
    Cells *cells;
    llvm::GlobalVariable *variable; ///< Null for a slot.
    uint64_t offset;
  };
  struct Change {
    llvm::GlobalVariable *variable;
    uint64_t offset;
    std::optional<Cell> before;
  };

  bool attempt(llvm::function_ref<bool()> work);
  bool call(const Symbol &lambda, ArrayRef<Datum> arguments, Datum &result);
  Value follow(const Graph &graph, Value last, NodeMap<Datum> &data);
  bool execute(const Graph &graph, Value id, ArrayRef<Datum> in, Datum &result);
  bool executeCall(const Graph &graph, Value id, ArrayRef<Datum> in, Datum &result);
  Datum compute(const Graph &graph, Value id, ArrayRef<Datum> in) const;

  std::optional<Place> placeOf(const Datum &pointer, uint64_t bytes, bool writes);
  Datum load(const Place &place, Type *type) const;
  bool store(const Place &place, const Datum &datum, uint64_t bytes);
  bool copy(const Place &to, const Place &from, uint64_t bytes);
  bool setCell(const Place &place, uint64_t offset, const Cell &cell);

  Program &program;
  const llvm::DataLayout &layout;
  llvm::function_ref<bool(const llvm::GlobalVariable &)> isKnown;
  struct Slot {
    uint64_t bytes;
    Cells cells = {};
  };
  std::deque<Slot> slots;
  SmallVector<Change, 0> changes;
  llvm::SmallPtrSet<const Symbol *, 8> seen;
  uint64_t codeSeen = 0, steps = 0;
  unsigned depth = 0;
};

/// A variable's initializer with some of its scalars replaced.
llvm::Constant *initializerWith(const llvm::GlobalVariable &variable, const Interpreter::Cells &cells);

} // namespace weir
