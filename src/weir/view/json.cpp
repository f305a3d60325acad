#include "weir/view/json.h"

#include "weir/view/facts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {
namespace {

class JsonPrinter {
public:
  JsonPrinter(llvm::json::OStream &json, const Graph &graph) : json(json), graph(graph) {}

  void run() {
    json.object([&] {
      json.attribute("name", asUnicode(nameOf(graph.function())));
      json.attributeArray("nodes", [&] {
        for (Value id : graph.all())
          if (!graph.is(id, Op::Debug))
            json.object([&] { printNode(id); });
      });
      json.attributeArray("files", [&] {
        for (const llvm::DIFile *file : files)
          json.value(asUnicode(file->getFilename()));
      });
    });
  }

private:
  void printNode(Value id) {
    const Node &node = graph[id];
    json.attribute("id", id.index());
    json.attribute("op", textOf(node.op));
    json.attribute("text", notation.node(id));
    if (node.hasValue())
      json.attribute("type", notation.type(node.type));
    printNesting(id);
    printEdges(id);
    if (SmallVector<std::string, 4> facts = writer.factsOf(id); !facts.empty())
      json.attribute("facts", llvm::json::Array(llvm::map_range(facts, asUnicode)));
    if (node.location && node.location->getLine() != 0)
      json.attributeArray("at", [&] { printLocation(node.location); });
  }

  void printNesting(Value id) {
    Op op = graph[id].op;
    if (id != Graph::entry)
      json.attribute("region", graph.regionOf(id).index());
    if (has(op, trait::Label) && op != Op::Join)
      json.attribute("end", graph.region(id).last.index());
    if (op == Op::Arm || op == Op::Handler || op == Op::Join)
      json.attribute("owner", graph.ownerOf(id).index());
    if (op == Op::Theta || has(op, trait::Gamma))
      json.attribute("join", graph.joinOf(id).index());
    if (has(op, trait::Gamma))
      noteChoices(id);
    if (op == Op::Arm)
      json.attribute("when", choices.lookup(id));
    if (op == Op::Exit)
      json.attribute("target", graph.targetOf(id).index());
  }

  /// Says for each arm of a gamma when it is taken.
  void noteChoices(Value gamma) {
    SmallVector<Value, 2> arms = graph.arms(gamma);
    Op op = graph[gamma].op;
    for (auto [i, arm] : llvm::enumerate(arms))
      choices[arm] = op == Op::If       ? (i == 0 ? "true" : "false")
                     : op == Op::Invoke ? (i == 0 ? "returns" : "unwinds")
                     : op == Op::Switch ? (i == 0 ? "default" : "")
                                        : "target " + llvm::utostr(i);
    if (op == Op::Switch)
      for (auto [value, arm] : graph[gamma].cases()) {
        std::string &words = choices[arms[arm]];
        words += (words.empty() ? "" : ", ") + llvm::toString(value->getValue(), 10, /*Signed=*/true);
      }
  }

  void printEdges(Value id) {
    if (SmallVector<Value, 8> inputs = inputsOf(graph, id); !inputs.empty())
      json.attributeArray("operands", [&] {
        for (Value input : inputs)
          input.isNode() ? json.value(input.index()) : json.value(notation.value(input));
      });
    const StateEdges &edges = graph.states(id);
    for (State state : allStates)
      if (edges[state])
        json.attribute(nameOf(state), edges[state].index());
    if (!edges.guard)
      return;
    json.attribute("guard", edges.guard.index());
    if (std::string claim = claimOf(graph, id); !claim.empty())
      json.attribute("claim", claim);
  }

  void printLocation(const llvm::DILocation *location) {
    for (; location && location->getFile(); location = location->getInlinedAt())
      json.array([&] {
        files.insert(location->getFile());
        json.value(llvm::find(files, location->getFile()) - files.begin());
        json.value(location->getLine());
        json.value(location->getColumn());
      });
  }

  llvm::json::OStream &json;
  const Graph &graph;
  llvm::ModuleSlotTracker names{&graph.context().module, /*ShouldInitializeAllMetadata=*/false};
  Notation notation{graph, names};
  FactWriter writer{graph, notation};
  llvm::SetVector<const llvm::DIFile *> files;
  llvm::DenseMap<Value, std::string> choices;
};

} // namespace

void printJson(llvm::json::OStream &json, const Graph &graph) { JsonPrinter(json, graph).run(); }

} // namespace weir
