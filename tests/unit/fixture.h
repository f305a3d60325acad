#pragma once

#include "weir/graph/graph.h"
#include "weir/graph/verify.h"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

namespace weir {

/// A module, read from text, with the types that most tests need.
class ModuleTest : public testing::Test {
protected:
  explicit ModuleTest(llvm::StringRef text) : module(parse(text)) {}

  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> module;
  Type *i1 = Type::getInt1Ty(llvmContext), *i32 = Type::getInt32Ty(llvmContext);

private:
  std::unique_ptr<llvm::Module> parse(llvm::StringRef text) {
    llvm::SMDiagnostic fault;
    std::unique_ptr<llvm::Module> parsed = llvm::parseAssemblyString(text, fault, llvmContext);
    if (!parsed)
      throw std::invalid_argument(fault.getMessage().str());
    return parsed;
  }
};

/// The nodes with an operation, in their kept order.
inline std::vector<Value> nodesOf(const Graph &graph, Op op) {
  std::vector<Value> found;
  for (Value node : graph.all())
    if (graph.is(node, op))
      found.push_back(node);
  return found;
}

/// The one node with an operation. Throwing ends the test, where an assertion would only end this function.
inline Value only(const Graph &graph, Op op) {
  std::vector<Value> found = nodesOf(graph, op);
  if (found.size() != 1)
    throw std::logic_error(std::to_string(found.size()) + " nodes are a " + textOf(op));
  return found.front();
}

/// What the verifier says; empty for a valid graph.
inline std::string faultOf(const Graph &graph) { return llvm::toString(verify(graph)); }

} // namespace weir
