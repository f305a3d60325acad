#include "weir/view/print.h"

#include "weir/view/notation.h"

namespace weir {
namespace {

/// Deeper regions are not indented further, so that the text stays linear in size.
constexpr unsigned maxIndentation = 40;

void printLambda(llvm::raw_ostream &out, const Graph &graph, llvm::ModuleSlotTracker &names) {
  Notation notation(graph, names);
  graph.function().printAsOperand(out << "lambda ", /*PrintType=*/false, names);
  out << " ^0" << notation.outputs(Graph::entry) << " {\n";
  unsigned depth = 1;
  for (Value id : llvm::drop_begin(graph.all())) {
    Op op = graph[id].op;
    if (has(op, trait::Output) && op != Op::Slot)
      continue;
    depth -= op == Op::Arm || op == Op::Handler || op == Op::Join ? 1 : 0;
    out.indent(2 * std::min(depth, maxIndentation)) << (op == Op::Join ? "} " : "") << notation.node(id);
    if (has(op, trait::Label))
      out << notation.outputs(id);
    out << notation.states(id);
    out << (op == Op::Theta || has(op, trait::Gamma) ? " {" : op == Op::Arm || op == Op::Handler ? ":" : "") << '\n';
    depth += has(op, trait::Gamma | trait::Label) && op != Op::Join ? 1 : 0;
  }
  out << "}\n";
}

void printSymbol(llvm::raw_ostream &out, const Symbol &symbol, llvm::ModuleSlotTracker &names) {
  if (symbol.graph)
    return printLambda(out, *symbol.graph, names);
  out << (symbol.global->isDeclaration() ? "import " : symbol.function() ? "lambda " : "delta ");
  symbol.global->printAsOperand(out, /*PrintType=*/false, names);
  if (symbol.skipReason)
    out << " skipped: " << symbol.skipReason;
  else if (!symbol.global->isDeclaration())
    symbol.global->getOperand(0)->printAsOperand(out << " = ", /*PrintType=*/true, names);
  out << '\n';
}

} // namespace

void print(llvm::raw_ostream &out, const Graph &graph) {
  llvm::ModuleSlotTracker names(&graph.context().module, /*ShouldInitializeAllMetadata=*/false);
  printLambda(out, graph, names);
}

void print(llvm::raw_ostream &out, Program &program) {
  llvm::ModuleSlotTracker names(&program.context.module, /*ShouldInitializeAllMetadata=*/false);
  for (const Group &group : program.recursionGroups()) {
    out << (group.isRecursive ? "recursion {\n" : "");
    for (const Symbol *symbol : group.members)
      printSymbol(out, *symbol, names);
    out << (group.isRecursive ? "}\n" : "");
  }
}

} // namespace weir
