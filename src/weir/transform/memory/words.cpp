// Joins writes to neighbouring bytes, where nothing between them touches those:
//  - stores and fills of one byte become a fill;
//  - stores of the parts of one number in their order, become one store;
//  - a `malloc` whose memory is cleared at once becomes `calloc`.
#include "weir/analysis/allocation.h"
#include "weir/analysis/memory.h"
#include "weir/builder/fold/fold.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

#include <llvm/Analysis/ValueTracking.h>

namespace weir {
namespace {

constexpr size_t maxWrites = 256, maxOpenRows = 4, maxPassed = 16;
/// The back end makes stores of a short fill again, but wider ones.
constexpr uint64_t minFillBytes = 16;

struct Write {
  Value id;
  Access access;
};

/// What is put in the place of the last of several writes.
struct Joined {
  Write first; ///< By address.
  uint64_t bytes;
  Value byte = {};   ///< Of a fill.
  Value number = {}; ///< Else the number whose bits from `shift` on are stored.
  unsigned shift = 0;
};

struct Plan {
  llvm::DenseMap<Value, Joined> joined;
  llvm::DenseSet<Value> dropped;
  llvm::DenseMap<Value, llvm::Function *> cleared; ///< The calls of `malloc`, with `calloc`.
};

class WriteJoiner {
public:
  WriteJoiner(const Graph &graph, Workspace &workspace)
      : graph(graph), workspace(workspace), memory(Memory::of(graph, workspace.analyses)) {}

  Plan run() {
    Value run;
    for (Value id : memory.accessesIn(graph.all())) {
      bool isNewRun = std::exchange(run, graph.runOf(id)) != graph.runOf(id);
      std::optional<Access> written = joinableBy(id);
      bool isPlaced = false;
      llvm::erase_if(rows, [&](Row &row) {
        bool extends = !isNewRun && written && written->hasFormOf(row.span) && row.writes.size() < maxWrites;
        if (extends) {
          row.writes.push_back({id, *written});
          isPlaced = true;
        } else if (isNewRun || disturbs(id, row)) {
          join(row.writes);
          return true;
        }
        return false;
      });
      if (written && !isPlaced && rows.size() == maxOpenRows) {
        join(rows.front().writes);
        rows.erase(rows.begin());
      }
      if (written && !isPlaced)
        rows.push_back({anywhereIn(*written), {{id, *written}}});
      if (graph.is(id, Op::Call) && CallView(graph, id).isFill())
        findCleared(id);
    }
    for (Row &row : rows)
      join(row.writes);
    return std::move(plan);
  }

private:
  /// Writes from one base that can all move down to the last of them.
  struct Row {
    Access span;
    SmallVector<Write, 4> writes;
    unsigned passed = 0;
  };

  static Access anywhereIn(Access access) {
    access.bytes = Access::anywhere;
    access.tags = nullptr;
    return access;
  }

  bool disturbs(Value id, Row &row) const {
    return ++row.passed > maxPassed || (graph[id].effects & effect::MayNotReturn) ||
           memory.aliases().mayAccess(id, row.span, llvm::ModRefInfo::ModRef);
  }

  std::optional<Access> joinableBy(Value id) const {
    if (graph.is(id, Op::Call) && CallView(graph, id).isFill() && CallView(graph, id).isPlainTransfer())
      if (Access access = Access::ofTransfer(graph, id, 0); access.isSized())
        return access;
    if (!graph.is(id, Op::Store) || graph[id].metadata(llvm::LLVMContext::MD_nontemporal))
      return std::nullopt;
    Value value = graph.operand(id, 0);
    Type *type = graph.typeOf(value);
    bool isPart = value.isConstant() || graph.is(value, Op::Trunc);
    return isPart && !type->isScalableTy() && convertsToInteger(graph.layout(), type)
               ? std::optional(memory.aliases().accessOf(id))
               : std::nullopt;
  }

  Value byteOf(Value write) const {
    if (!graph.is(write, Op::Store))
      return graph.operand(write, 1);
    llvm::Constant *constant = graph.constant(graph.operand(write, 0));
    llvm::Value *byte = constant ? llvm::isBytewiseValue(constant, graph.layout()) : nullptr;
    return byte ? graph.context().constant(byte) : Value();
  }

  void join(MutableArrayRef<Write> writes) {
    if (writes.size() < 2)
      return;
    llvm::sort(writes, [](const Write &a, const Write &b) {
      return std::tie(a.access.offset, a.id) < std::tie(b.access.offset, b.id);
    });
    // Where two overlap, their order matters.
    for (auto [write, next] : llvm::zip(writes, writes.drop_front()))
      if (write.access.end() > next.access.offset)
        return;
    for (ArrayRef<Write> rest = writes; !rest.empty();) {
      size_t adjacent = 1;
      while (adjacent < rest.size() && rest[adjacent - 1].access.end() == rest[adjacent].access.offset)
        ++adjacent;
      for (ArrayRef<Write> row = rest.take_front(adjacent); !row.empty();)
        row = row.drop_front(joinFirst(row));
      rest = rest.drop_front(adjacent);
    }
  }

  /// Returns how many writes it has dealt with.
  size_t joinFirst(ArrayRef<Write> row) {
    auto bytesIn = [](ArrayRef<Write> writes) {
      return uint64_t(writes.back().access.end() - writes[0].access.offset);
    };
    Value byte = byteOf(row[0].id);
    ArrayRef<Write> alike = row.take_while([&](const Write &write) { return byte && byteOf(write.id) == byte; });
    if (alike.size() > 1 && bytesIn(alike) >= minFillBytes && commit(alike, {row[0], bytesIn(alike), byte}))
      return alike.size();
    for (size_t count = std::min<size_t>(row.size(), 8); count > 1; --count) {
      Joined word{row[0], bytesIn(row.take_front(count))};
      if (graph.layout().isLegalInteger(8 * word.bytes) && findNumber(row.take_front(count), word) &&
          commit(row.take_front(count), word))
        return count;
    }
    return 1;
  }

  bool findNumber(ArrayRef<Write> writes, Joined &word) const {
    for (const Write &write : writes) {
      Value value = graph.is(write.id, Op::Store) ? graph.operand(write.id, 0) : Value();
      if (!graph.is(value, Op::Trunc) || !graph[value].type->isIntegerTy())
        return false;
      int64_t place =
          8 * (graph.layout().isLittleEndian() ? write.access.offset - word.first.access.offset
                                               : word.first.access.offset + int64_t(word.bytes) - write.access.end());
      BitField field(graph, value);
      int64_t shift = field.shift - place;
      if (shift < 0 || field.mask.popcount() != 8 * write.access.bytes ||
          (word.number && (word.number != field.source || std::cmp_not_equal(word.shift, shift))))
        return false;
      word.number = field.source;
      word.shift = shift;
    }
    return true;
  }

  bool commit(ArrayRef<Write> writes, const Joined &joined) {
    Value last = llvm::max_element(writes, [](const Write &a, const Write &b) { return a.id < b.id; })->id;
    if (!permit({graph, last}, "joined {0} with those beside it"))
      return false;
    for (const Write &write : writes)
      plan.dropped.insert(write.id);
    plan.joined.try_emplace(last, joined);
    return true;
  }

  /// The fill must come first on the path where the allocation has succeeded.
  void findCleared(Value fill) {
    ArrayRef<Value> in = graph.operands(fill);
    Value allocation = in[0];
    if (!CallView(graph, fill).isPlainTransfer() || !graph.isZero(in[1]) || !graph.is(allocation, Op::Call) ||
        Allocation(graph, allocation).kind != Allocation::Kind::Allocate ||
        CallView(graph, allocation).callee()->getName() != "malloc" || graph.operand(allocation, 0) != in[2] ||
        !followsAtOnce(allocation, fill))
      return;
    Type *size = graph.typeOf(in[2]);
    llvm::Function *calloc = workspace.declare(
        llvm::LibFunc_calloc, llvm::FunctionType::get(graph[allocation].type, {size, size}, false), graph.function());
    if (!calloc || !permit({graph, fill}, "removed {0}: calloc now clears that memory"))
      return;
    plan.cleared[allocation] = calloc;
    plan.dropped.insert(fill);
    llvm::erase_if(rows, [&](const Row &row) { return row.writes.back().id == fill; });
  }

  bool followsAtOnce(Value allocation, Value fill) const {
    Value label = graph.runOf(fill), home = graph.runOf(allocation);
    SmallVector<Value, 4> runs{label};
    while (label != home && label > allocation && graph.predecessors(label).size() == 1) {
      Value last = graph.predecessors(label)[0], test = graph.is(last, Op::If) ? graph.operand(last, 0) : Value();
      if (!graph.is(last, Op::Exit) && !(graph.is(test, Op::ICmp) && graph.operand(test, 0) == allocation))
        return false;
      label = runs.emplace_back(graph.runOf(last));
    }
    ArrayRef<Value> writers = memory.writersIn({allocation.next(), fill});
    return label == home && writers.size() <= maxPassed && llvm::none_of(writers, [&](Value writer) {
             return llvm::is_contained(runs, graph.runOf(writer)) &&
                    memory.aliases().mayWrite(writer, Access(graph, allocation));
           });
  }

  const Graph &graph;
  Workspace &workspace;
  const Memory &memory;
  SmallVector<Row, maxOpenRows> rows;
  Plan plan;
};

class WordWriter final : public Rewriter {
public:
  WordWriter(const Graph &source, Builder &builder, const Plan &plan) : Rewriter(source, builder), plan(plan) {}

private:
  void visit(Value id) override {
    if (source[id].effects == 0)
      return Rewriter::visit(id);
    builder.location = source[id].location;
    if (auto found = plan.joined.find(id); found != plan.joined.end())
      write(found->second);
    else if (llvm::Function *calloc = plan.cleared.lookup(id))
      define(id, builder.callFunction(*calloc, {builder.context().integer(calloc->getArg(0)->getType(), 1),
                                                map(source.operand(id, 0))}));
    else if (!plan.dropped.contains(id))
      Rewriter::visit(id);
  }

  void write(const Joined &joined) {
    Context &context = builder.context();
    Value first = joined.first.id;
    bool isStore = source.is(first, Op::Store);
    Value pointer = map(source.operand(first, isStore ? 1 : 0));
    llvm::Align align =
        isStore ? source[first].align() : source[first].call().attributes.getParamAlignment(0).valueOrOne();
    if (joined.byte)
      return builder.transfer(
          llvm::Intrinsic::memset, {pointer, align}, {map(joined.byte), {}},
          context.integer(context.layout.getIndexType(builder.draft.typeOf(pointer)), int64_t(joined.bytes)));
    Value shifted =
        builder.binary(Op::LShr, map(joined.number), context.integer(source.typeOf(joined.number), joined.shift));
    builder.store(builder.resize(shifted, Type::getIntNTy(context.llvm(), 8 * joined.bytes)), pointer, align);
  }

  const Plan &plan;
};

} // namespace

Progress passes::words(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!(graph[Graph::entry].effects & effect::Writes) || workspace.isChecked(graph.function()) ||
      !llvm::TargetLibraryInfo(workspace.analyses.library, &graph.function()).has(llvm::LibFunc_memset) ||
      graph.function().getName() == "memset")
    return Progress::None;
  Plan plan = WriteJoiner(graph, workspace).run();
  if (plan.dropped.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(WordWriter(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
