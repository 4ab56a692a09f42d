/* Compiles only if src/llvm/llvm.h agrees with the real llvm-c headers. */
#define _GNU_SOURCE
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Linker.h>
#include <llvm-c/OrcEE.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#define IR_SYMBOL_PAIR LLVMOrcCSymbolMapPair
#include "../../src/llvm/llvm.h"

_Static_assert(sizeof(IrSymbol) == sizeof(LLVMOrcCSymbolMapPair), "symbol");
_Static_assert(offsetof(IrSymbol, flags) == offsetof(LLVMOrcCSymbolMapPair, Sym.Flags), "flags");

#define SAME_VALUE(ours, theirs, value) _Static_assert((int)(ours) == (int)LLVM##theirs, #ours);
LLVM_CONSTANTS(SAME_VALUE)
_Static_assert(IR_FUNCTION_INDEX == (unsigned)LLVMAttributeFunctionIndex, "function index");

#define ASSIGN(result, name, params) .name = LLVM##name,
const Llvm real_llvm = {LLVM_FUNCTIONS(ASSIGN)
#if LLVM_VERSION_MAJOR >= 16
                            .GetVersion = LLVMGetVersion
#else
                            .ContextSetOpaquePointers = LLVMContextSetOpaquePointers
#endif
};
