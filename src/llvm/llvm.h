/* The part of LLVM's C API that we use, declared here so that users need no LLVM headers.
 * tests/headers/llvm.c checks every line against the real ones. */
#ifndef GJ_LLVM_H
#define GJ_LLVM_H

#include "../base/base.h"

enum { OLDEST_LLVM = 15, NEWEST_LLVM = 22 };

typedef struct LLVMOpaqueValue *IrValue;
typedef struct LLVMOpaqueType *IrType;
typedef struct LLVMOpaqueBasicBlock *IrBlock;
typedef struct LLVMOpaqueUse *IrUse;
typedef struct LLVMOpaqueModule *IrModule;
typedef struct LLVMOpaqueContext *IrContext;
typedef struct LLVMOpaqueBuilder *IrBuilder;
typedef struct LLVMOpaqueTargetMachine *IrMachine;
typedef struct LLVMOpaqueTargetData *IrLayout;
typedef struct LLVMOpaqueMemoryBuffer *IrBuffer;
typedef struct LLVMOpaqueAttributeRef *IrAttribute;
typedef struct LLVMOpaqueMetadata *IrMetadata;
typedef struct LLVMOpaqueDIBuilder *IrDebugBuilder;
typedef struct LLVMOpaqueJITEventListener *IrListener;
typedef struct LLVMOpaqueDiagnosticInfo *IrDiagnostic;
typedef struct LLVMOpaqueError *IrError;
typedef struct LLVMTarget *IrTarget;
typedef struct LLVMOpaquePassBuilderOptions *IrPassOptions;
typedef struct LLVMOpaquePassManager *IrPassManager;
typedef struct LLVMComdat *IrComdat;
typedef struct LLVMOpaqueValueMetadataEntry *IrAttachments;
typedef struct LLVMOrcOpaqueLLJIT *IrJit;
typedef struct LLVMOrcOpaqueLLJITBuilder *IrJitBuilder;
typedef struct LLVMOrcOpaqueExecutionSession *IrSession;
typedef struct LLVMOrcOpaqueObjectLayer *IrLinker;
typedef struct LLVMOrcOpaqueJITDylib *IrLibrary;
typedef struct LLVMOrcOpaqueDefinitionGenerator *IrGenerator;
typedef struct LLVMOrcOpaqueMaterializationUnit *IrUnit;
typedef struct LLVMOrcOpaqueSymbolStringPoolEntry *IrSymbolName;

typedef struct IrSymbol {
    IrSymbolName name;
    uint64_t address;
    uint8_t flags, target_flags;
} IrSymbol;

/* LLVM's own struct has no tag to declare, so the test of these tables names it here. */
#ifndef IR_SYMBOL_PAIR
#define IR_SYMBOL_PAIR IrSymbol
#endif

#define IR_FUNCTION_INDEX (~0U)

/* Our name, LLVM's name and the value. */
#define LLVM_CONSTANTS(X) \
    X(IR_ACQUIRE, AtomicOrderingAcquire, 4) \
    X(IR_ADD, Add, 8) \
    X(IR_ADDRSPACECAST, AddrSpaceCast, 60) \
    X(IR_ALLOCA, Alloca, 26) \
    X(IR_AND, And, 23) \
    X(IR_ARRAY, ArrayTypeKind, 11) \
    X(IR_ASHR, AShr, 22) \
    X(IR_ASSEMBLY_FILE, AssemblyFile, 0) \
    X(IR_ATOMIC_RMW, AtomicRMW, 57) \
    X(IR_BFLOAT, BFloatTypeKind, 18) \
    X(IR_BITCAST, BitCast, 41) \
    X(IR_BR, Br, 2) \
    X(IR_CALL, Call, 45) \
    X(IR_CALLBR, CallBr, 67) \
    X(IR_CMPXCHG, AtomicCmpXchg, 56) \
    X(IR_CODE_MODEL_DEFAULT, CodeModelDefault, 0) \
    X(IR_CODE_MODEL_LARGE, CodeModelLarge, 6) \
    X(IR_C_CALL, CCallConv, 0) \
    X(IR_DEFAULT_VISIBILITY, DefaultVisibility, 0) \
    X(IR_DOUBLE, DoubleTypeKind, 3) \
    X(IR_EQ, IntEQ, 32) \
    X(IR_EXTERNAL_LINKAGE, ExternalLinkage, 0) \
    X(IR_EXTRACTELEMENT, ExtractElement, 50) \
    X(IR_EXTRACTVALUE, ExtractValue, 53) \
    X(IR_FADD, FAdd, 9) \
    X(IR_FCMP, FCmp, 43) \
    X(IR_EMITS_ALL, DWARFEmissionFull, 1) \
    X(IR_FDIV, FDiv, 16) \
    X(IR_FENCE, Fence, 55) \
    X(IR_FLOAT, FloatTypeKind, 2) \
    X(IR_FMUL, FMul, 13) \
    X(IR_FNEG, FNeg, 66) \
    X(IR_FP128, FP128TypeKind, 5) \
    X(IR_FPEXT, FPExt, 38) \
    X(IR_FPTOSI, FPToSI, 34) \
    X(IR_FPTOUI, FPToUI, 33) \
    X(IR_FPTRUNC, FPTrunc, 37) \
    X(IR_FREEZE, Freeze, 68) \
    X(IR_FREM, FRem, 19) \
    X(IR_FSUB, FSub, 11) \
    X(IR_GETELEMENTPTR, GetElementPtr, 29) \
    X(IR_HALF, HalfTypeKind, 1) \
    X(IR_ICMP, ICmp, 42) \
    X(IR_INDIRECTBR, IndirectBr, 4) \
    X(IR_INSERTELEMENT, InsertElement, 51) \
    X(IR_INSERTVALUE, InsertValue, 54) \
    X(IR_INTEGER, IntegerTypeKind, 8) \
    X(IR_INTERNAL_LINKAGE, InternalLinkage, 8) \
    X(IR_INTTOPTR, IntToPtr, 40) \
    X(IR_INVOKE, Invoke, 5) \
    X(IR_JIT_SYMBOL_GENERIC_FLAGS_EXPORTED, JITSymbolGenericFlagsExported, 1) \
    X(IR_LANDINGPAD, LandingPad, 59) \
    X(IR_LANGUAGE_C99, DWARFSourceLanguageC99, 11) \
    X(IR_LINK_ONCE_LINKAGE, LinkOnceODRLinkage, 3) \
    X(IR_LOAD, Load, 27) \
    X(IR_LOCATION, DILocationMetadataKind, 5) \
    X(IR_LSHR, LShr, 21) \
    X(IR_MUL, Mul, 12) \
    X(IR_NE, IntNE, 33) \
    X(IR_NOT_ATOMIC, AtomicOrderingNotAtomic, 0) \
    X(IR_OBJECT_FILE, ObjectFile, 1) \
    X(IR_OR, Or, 24) \
    X(IR_PHI, PHI, 44) \
    X(IR_POINTER, PointerTypeKind, 12) \
    X(IR_PPC_FP128, PPC_FP128TypeKind, 6) \
    X(IR_PRIVATE_LINKAGE, PrivateLinkage, 9) \
    X(IR_PTRTOINT, PtrToInt, 39) \
    X(IR_PROTECTED_VISIBILITY, ProtectedVisibility, 2) \
    X(IR_PTX_KERNEL, PTXKernelCallConv, 71) \
    X(IR_REAL_OEQ, RealOEQ, 1) \
    X(IR_REAL_OLT, RealOLT, 4) \
    X(IR_REAL_ONE, RealONE, 6) \
    X(IR_REAL_UNO, RealUNO, 8) \
    X(IR_RELAXED, AtomicOrderingMonotonic, 2) \
    X(IR_RELEASE, AtomicOrderingRelease, 5) \
    X(IR_RELOC_STATIC, RelocStatic, 1) \
    X(IR_RESUME, Resume, 58) \
    X(IR_RET, Ret, 1) \
    X(IR_RETURN_STATUS, ReturnStatusAction, 2) \
    X(IR_RMW_ADD, AtomicRMWBinOpAdd, 1) \
    X(IR_RMW_AND, AtomicRMWBinOpAnd, 3) \
    X(IR_RMW_FADD, AtomicRMWBinOpFAdd, 11) \
    X(IR_RMW_MAX, AtomicRMWBinOpMax, 7) \
    X(IR_RMW_MIN, AtomicRMWBinOpMin, 8) \
    X(IR_RMW_OR, AtomicRMWBinOpOr, 5) \
    X(IR_RMW_SUB, AtomicRMWBinOpSub, 2) \
    X(IR_RMW_UMAX, AtomicRMWBinOpUMax, 9) \
    X(IR_RMW_UMIN, AtomicRMWBinOpUMin, 10) \
    X(IR_RMW_XCHG, AtomicRMWBinOpXchg, 0) \
    X(IR_RMW_XOR, AtomicRMWBinOpXor, 6) \
    X(IR_SCALABLE_VECTOR, ScalableVectorTypeKind, 17) \
    X(IR_SDIV, SDiv, 15) \
    X(IR_SELECT, Select, 46) \
    X(IR_SEQUENTIAL, AtomicOrderingSequentiallyConsistent, 7) \
    X(IR_SEVERITY_ERROR, DSError, 0) \
    X(IR_SEXT, SExt, 32) \
    X(IR_SGE, IntSGE, 39) \
    X(IR_SGT, IntSGT, 38) \
    X(IR_SHL, Shl, 20) \
    X(IR_SHUFFLEVECTOR, ShuffleVector, 52) \
    X(IR_SITOFP, SIToFP, 36) \
    X(IR_SLE, IntSLE, 41) \
    X(IR_SLT, IntSLT, 40) \
    X(IR_SREM, SRem, 18) \
    X(IR_STORE, Store, 28) \
    X(IR_STRUCT, StructTypeKind, 10) \
    X(IR_SUB, Sub, 10) \
    X(IR_SUBPROGRAM, DISubprogramMetadataKind, 17) \
    X(IR_TRUNC, Trunc, 30) \
    X(IR_TUPLE, MDTupleMetadataKind, 4) \
    X(IR_UDIV, UDiv, 14) \
    X(IR_UGE, IntUGE, 35) \
    X(IR_UGT, IntUGT, 34) \
    X(IR_UITOFP, UIToFP, 35) \
    X(IR_ULE, IntULE, 37) \
    X(IR_ULT, IntULT, 36) \
    X(IR_UNREACHABLE, Unreachable, 7) \
    X(IR_UREM, URem, 17) \
    X(IR_VAARG, VAArg, 49) \
    X(IR_VECTOR, VectorTypeKind, 13) \
    X(IR_X86_FP80, X86_FP80TypeKind, 4) \
    X(IR_XOR, Xor, 25) \
    X(IR_ZEXT, ZExt, 31)

#define CONSTANT(ours, theirs, value) ours = (value),
enum { LLVM_CONSTANTS(CONSTANT) };
#undef CONSTANT

/* clang-format off */
#define LLVM_FUNCTIONS(X) \
    X(unsigned, ABIAlignmentOfType, (IrLayout, IrType)) \
    X(unsigned long long, ABISizeOfType, (IrLayout, IrType)) \
    X(void, AddAttributeAtIndex, (IrValue, unsigned, IrAttribute)) \
    X(void, AddCallSiteAttribute, (IrValue, unsigned, IrAttribute)) \
    X(void, AddCase, (IrValue, IrValue, IrBlock)) \
    X(IrValue, AddFunction, (IrModule, const char *, IrType)) \
    X(IrValue, AddGlobal, (IrModule, IrType, const char *)) \
    X(IrValue, AddGlobalInAddressSpace, (IrModule, IrType, const char *, unsigned)) \
    X(void, AddIncoming, (IrValue, IrValue *, IrBlock *, unsigned)) \
    X(void, AddNamedMetadataOperand, (IrModule, const char *, IrValue)) \
    X(IrValue, AliasGetAliasee, (IrValue)) \
    X(IrBlock, AppendBasicBlockInContext, (IrContext, IrValue, const char *)) \
    X(void, AppendExistingBasicBlock, (IrValue, IrBlock)) \
    X(IrType, ArrayType, (IrType, unsigned)) \
    X(IrType, BFloatTypeInContext, (IrContext)) \
    X(IrValue, BasicBlockAsValue, (IrBlock)) \
    X(IrValue, BuildAdd, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildAlloca, (IrBuilder, IrType, const char *)) \
    X(IrValue, BuildAnd, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildAtomicCmpXchg, (IrBuilder, IrValue, IrValue, IrValue, unsigned, unsigned, int)) \
    X(IrValue, BuildAtomicRMW, (IrBuilder, unsigned, IrValue, IrValue, unsigned, int)) \
    X(IrValue, BuildBinOp, (IrBuilder, unsigned, IrValue, IrValue, const char *)) \
    X(IrValue, BuildBitCast, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildBr, (IrBuilder, IrBlock)) \
    X(IrValue, BuildCall2, (IrBuilder, IrType, IrValue, IrValue *, unsigned, const char *)) \
    X(IrValue, BuildCast, (IrBuilder, unsigned, IrValue, IrType, const char *)) \
    X(IrValue, BuildCondBr, (IrBuilder, IrValue, IrBlock, IrBlock)) \
    X(IrValue, BuildExtractElement, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildExtractValue, (IrBuilder, IrValue, unsigned, const char *)) \
    X(IrValue, BuildFCmp, (IrBuilder, unsigned, IrValue, IrValue, const char *)) \
    X(IrValue, BuildFNeg, (IrBuilder, IrValue, const char *)) \
    X(IrValue, BuildFPCast, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildFPExt, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildFence, (IrBuilder, unsigned, int, const char *)) \
    X(IrValue, BuildFreeze, (IrBuilder, IrValue, const char *)) \
    X(IrValue, BuildGEP2, (IrBuilder, IrType, IrValue, IrValue *, unsigned, const char *)) \
    X(IrValue, BuildICmp, (IrBuilder, unsigned, IrValue, IrValue, const char *)) \
    X(IrValue, BuildInBoundsGEP2, (IrBuilder, IrType, IrValue, IrValue *, unsigned, const char *)) \
    X(IrValue, BuildInsertElement, (IrBuilder, IrValue, IrValue, IrValue, const char *)) \
    X(IrValue, BuildInsertValue, (IrBuilder, IrValue, IrValue, unsigned, const char *)) \
    X(IrValue, BuildIntCast2, (IrBuilder, IrValue, IrType, int, const char *)) \
    X(IrValue, BuildIsNotNull, (IrBuilder, IrValue, const char *)) \
    X(IrValue, BuildIsNull, (IrBuilder, IrValue, const char *)) \
    X(IrValue, BuildLShr, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildLoad2, (IrBuilder, IrType, IrValue, const char *)) \
    X(IrValue, BuildMemCpy, (IrBuilder, IrValue, unsigned, IrValue, unsigned, IrValue)) \
    X(IrValue, BuildMemMove, (IrBuilder, IrValue, unsigned, IrValue, unsigned, IrValue)) \
    X(IrValue, BuildMemSet, (IrBuilder, IrValue, IrValue, IrValue, unsigned)) \
    X(IrValue, BuildMul, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildNSWAdd, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildNSWMul, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildNeg, (IrBuilder, IrValue, const char *)) \
    X(IrValue, BuildNot, (IrBuilder, IrValue, const char *)) \
    X(IrValue, BuildOr, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildPhi, (IrBuilder, IrType, const char *)) \
    X(IrValue, BuildPointerCast, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildPtrToInt, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildRet, (IrBuilder, IrValue)) \
    X(IrValue, BuildRetVoid, (IrBuilder)) \
    X(IrValue, BuildSelect, (IrBuilder, IrValue, IrValue, IrValue, const char *)) \
    X(IrValue, BuildShl, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildStore, (IrBuilder, IrValue, IrValue)) \
    X(IrValue, BuildStructGEP2, (IrBuilder, IrType, IrValue, unsigned, const char *)) \
    X(IrValue, BuildSub, (IrBuilder, IrValue, IrValue, const char *)) \
    X(IrValue, BuildSwitch, (IrBuilder, IrValue, IrBlock, unsigned)) \
    X(IrValue, BuildTrunc, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildTruncOrBitCast, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildUnreachable, (IrBuilder)) \
    X(IrValue, BuildZExt, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrValue, BuildZExtOrBitCast, (IrBuilder, IrValue, IrType, const char *)) \
    X(IrModule, CloneModule, (IrModule)) \
    X(IrValue, ConstAllOnes, (IrType)) \
    X(IrValue, ConstInlineAsm, (IrType, const char *, const char *, int, int)) \
    X(IrValue, ConstInt, (IrType, unsigned long long, int)) \
    X(long long, ConstIntGetSExtValue, (IrValue)) \
    X(unsigned long long, ConstIntGetZExtValue, (IrValue)) \
    X(IrValue, ConstIntToPtr, (IrValue, IrType)) \
    X(IrValue, ConstNull, (IrType)) \
    X(IrValue, ConstReal, (IrType, double)) \
    X(double, ConstRealGetDouble, (IrValue, int *)) \
    X(IrValue, ConstStringInContext, (IrContext, const char *, unsigned, int)) \
    X(IrValue, ConstVector, (IrValue *, unsigned)) \
    X(IrContext, ContextCreate, (void)) \
    X(void, ContextDispose, (IrContext)) \
    X(void, ContextSetDiagnosticHandler, (IrContext, void (*)(IrDiagnostic, void *), void *)) \
    X(unsigned, CountIncoming, (IrValue)) \
    X(unsigned, CountParamTypes, (IrType)) \
    X(unsigned, CountParams, (IrValue)) \
    X(unsigned, CountStructElementTypes, (IrType)) \
    X(IrBuilder, CreateBuilderInContext, (IrContext)) \
    X(IrDebugBuilder, CreateDIBuilder, (IrModule)) \
    X(IrListener, CreateGDBRegistrationListener, (void)) \
    X(IrAttribute, CreateEnumAttribute, (IrContext, unsigned, uint64_t)) \
    X(IrPassManager, CreateFunctionPassManagerForModule, (IrModule)) \
    X(IrBuffer, CreateMemoryBufferWithMemoryRange, (const char *, size_t, const char *, int)) \
    X(IrBuffer, CreateMemoryBufferWithMemoryRangeCopy, (const char *, size_t, const char *)) \
    X(IrPassOptions, CreatePassBuilderOptions, (void)) \
    X(IrAttribute, CreateStringAttribute, (IrContext, const char *, unsigned, const char *, unsigned)) \
    X(IrLayout, CreateTargetDataLayout, (IrMachine)) \
    X(IrMachine, CreateTargetMachine, (IrTarget, const char *, const char *, const char *, unsigned, unsigned, unsigned)) \
    X(IrAttribute, CreateTypeAttribute, (IrContext, unsigned, IrType)) \
    X(IrMetadata, DIBuilderCreateCompileUnit, (IrDebugBuilder, unsigned, IrMetadata, const char *, size_t, int, const char *, size_t, unsigned, const char *, size_t, unsigned, unsigned, int, int, const char *, size_t, const char *, size_t)) \
    X(IrMetadata, DIBuilderCreateDebugLocation, (IrContext, unsigned, unsigned, IrMetadata, IrMetadata)) \
    X(IrMetadata, DIBuilderCreateFile, (IrDebugBuilder, const char *, size_t, const char *, size_t)) \
    X(IrMetadata, DIBuilderCreateFunction, (IrDebugBuilder, IrMetadata, const char *, size_t, const char *, size_t, IrMetadata, unsigned, IrMetadata, int, int, unsigned, unsigned, int)) \
    X(IrMetadata, DIBuilderCreateSubroutineType, (IrDebugBuilder, IrMetadata, IrMetadata *, unsigned, unsigned)) \
    X(void, DIBuilderFinalize, (IrDebugBuilder)) \
    X(void, DIBuilderFinalizeSubprogram, (IrDebugBuilder, IrMetadata)) \
    X(const char *, DIFileGetFilename, (IrMetadata, unsigned *)) \
    X(unsigned, DILocationGetColumn, (IrMetadata)) \
    X(IrMetadata, DILocationGetInlinedAt, (IrMetadata)) \
    X(unsigned, DILocationGetLine, (IrMetadata)) \
    X(IrMetadata, DILocationGetScope, (IrMetadata)) \
    X(IrMetadata, DIScopeGetFile, (IrMetadata)) \
    X(void, DeleteBasicBlock, (IrBlock)) \
    X(void, DeleteFunction, (IrValue)) \
    X(void, DeleteGlobal, (IrValue)) \
    X(void, DeleteInstruction, (IrValue)) \
    X(void, DisposeBuilder, (IrBuilder)) \
    X(void, DisposeDIBuilder, (IrDebugBuilder)) \
    X(void, DisposeErrorMessage, (char *)) \
    X(void, DisposeMemoryBuffer, (IrBuffer)) \
    X(void, DisposeMessage, (char *)) \
    X(void, DisposeModule, (IrModule)) \
    X(void, DisposePassBuilderOptions, (IrPassOptions)) \
    X(void, DisposePassManager, (IrPassManager)) \
    X(void, DisposeTargetData, (IrLayout)) \
    X(void, DisposeTargetMachine, (IrMachine)) \
    X(void, DisposeValueMetadataEntries, (IrAttachments)) \
    X(IrType, DoubleTypeInContext, (IrContext)) \
    X(IrType, FloatTypeInContext, (IrContext)) \
    X(IrType, FunctionType, (IrType, IrType *, unsigned, int)) \
    X(IrValue, GetAggregateElement, (IrValue, unsigned)) \
    X(unsigned, GetAlignment, (IrValue)) \
    X(IrType, GetAllocatedType, (IrValue)) \
    X(unsigned, GetArrayLength, (IrType)) \
    X(const char *, GetAsString, (IrValue, size_t *)) \
    X(unsigned, GetAtomicRMWBinOp, (IrValue)) \
    X(unsigned, GetAttributeCountAtIndex, (IrValue, unsigned)) \
    X(void, GetAttributesAtIndex, (IrValue, unsigned, IrAttribute *)) \
    X(IrValue, GetBasicBlockParent, (IrBlock)) \
    X(IrValue, GetBasicBlockTerminator, (IrBlock)) \
    X(int, GetBitcodeModuleInContext2, (IrContext, IrBuffer, IrModule *)) \
    X(size_t, GetBufferSize, (IrBuffer)) \
    X(const char *, GetBufferStart, (IrBuffer)) \
    X(unsigned, GetCallSiteAttributeCount, (IrValue, unsigned)) \
    X(void, GetCallSiteAttributes, (IrValue, unsigned, IrAttribute *)) \
    X(IrAttribute, GetCallSiteEnumAttribute, (IrValue, unsigned, unsigned)) \
    X(IrType, GetCalledFunctionType, (IrValue)) \
    X(IrValue, GetCalledValue, (IrValue)) \
    X(unsigned, GetCmpXchgFailureOrdering, (IrValue)) \
    X(unsigned, GetCmpXchgSuccessOrdering, (IrValue)) \
    X(IrValue, GetCondition, (IrValue)) \
    X(unsigned, GetConstOpcode, (IrValue)) \
    X(char *, GetDefaultTargetTriple, (void)) \
    X(char *, GetDiagInfoDescription, (IrDiagnostic)) \
    X(unsigned, GetDiagInfoSeverity, (IrDiagnostic)) \
    X(IrType, GetElementType, (IrType)) \
    X(IrAttribute, GetEnumAttributeAtIndex, (IrValue, unsigned, unsigned)) \
    X(unsigned, GetEnumAttributeKind, (IrAttribute)) \
    X(unsigned, GetEnumAttributeKindForName, (const char *, size_t)) \
    X(uint64_t, GetEnumAttributeValue, (IrAttribute)) \
    X(char *, GetErrorMessage, (IrError)) \
    X(unsigned, GetFCmpPredicate, (IrValue)) \
    X(IrBlock, GetFirstBasicBlock, (IrValue)) \
    X(IrValue, GetFirstFunction, (IrModule)) \
    X(IrValue, GetFirstGlobal, (IrModule)) \
    X(IrValue, GetFirstGlobalAlias, (IrModule)) \
    X(IrValue, GetFirstGlobalIFunc, (IrModule)) \
    X(IrValue, GetFirstInstruction, (IrBlock)) \
    X(IrUse, GetFirstUse, (IrValue)) \
    X(unsigned, GetFunctionCallConv, (IrValue)) \
    X(IrType, GetGEPSourceElementType, (IrValue)) \
    X(char *, GetHostCPUFeatures, (void)) \
    X(char *, GetHostCPUName, (void)) \
    X(unsigned, GetICmpPredicate, (IrValue)) \
    X(IrBlock, GetIncomingBlock, (IrValue, unsigned)) \
    X(IrValue, GetIncomingValue, (IrValue, unsigned)) \
    X(const unsigned *, GetIndices, (IrValue)) \
    X(IrValue, GetInitializer, (IrValue)) \
    X(IrBlock, GetInsertBlock, (IrBuilder)) \
    X(unsigned, GetInstructionOpcode, (IrValue)) \
    X(IrBlock, GetInstructionParent, (IrValue)) \
    X(unsigned, GetIntTypeWidth, (IrType)) \
    X(IrValue, GetIntrinsicDeclaration, (IrModule, unsigned, IrType *, size_t)) \
    X(unsigned, GetIntrinsicID, (IrValue)) \
    X(IrValue, GetLastParam, (IrValue)) \
    X(unsigned, GetLinkage, (IrValue)) \
    X(unsigned, GetMDKindIDInContext, (IrContext, const char *, unsigned)) \
    X(unsigned, GetMDNodeNumOperands, (IrValue)) \
    X(void, GetMDNodeOperands, (IrValue, IrValue *)) \
    X(const char *, GetMDString, (IrValue, unsigned *)) \
    X(IrValue, GetMetadata, (IrValue, unsigned)) \
    X(unsigned, GetMetadataKind, (IrMetadata)) \
    X(IrValue, GetNamedFunction, (IrModule, const char *)) \
    X(IrValue, GetNamedGlobal, (IrModule, const char *)) \
    X(unsigned, GetNamedMetadataNumOperands, (IrModule, const char *)) \
    X(void, GetNamedMetadataOperands, (IrModule, const char *, IrValue *)) \
    X(IrBlock, GetNextBasicBlock, (IrBlock)) \
    X(IrValue, GetNextFunction, (IrValue)) \
    X(IrValue, GetNextGlobal, (IrValue)) \
    X(IrValue, GetNextGlobalAlias, (IrValue)) \
    X(IrValue, GetNextInstruction, (IrValue)) \
    X(IrUse, GetNextUse, (IrUse)) \
    X(unsigned, GetNumArgOperands, (IrValue)) \
    X(unsigned, GetNumIndices, (IrValue)) \
    X(int, GetNumOperands, (IrValue)) \
    X(unsigned, GetNumSuccessors, (IrValue)) \
    X(IrValue, GetOperand, (IrValue, unsigned)) \
    X(unsigned, GetOrdering, (IrValue)) \
    X(IrValue, GetParam, (IrValue, unsigned)) \
    X(IrValue, GetParamParent, (IrValue)) \
    X(void, GetParamTypes, (IrType, IrType *)) \
    X(unsigned, GetPointerAddressSpace, (IrType)) \
    X(IrValue, GetPreviousInstruction, (IrValue)) \
    X(IrType, GetReturnType, (IrType)) \
    X(IrAttribute, GetStringAttributeAtIndex, (IrValue, unsigned, const char *, unsigned)) \
    X(const char *, GetStringAttributeKind, (IrAttribute, unsigned *)) \
    X(const char *, GetStringAttributeValue, (IrAttribute, unsigned *)) \
    X(IrMetadata, GetSubprogram, (IrValue)) \
    X(IrBlock, GetSuccessor, (IrValue, unsigned)) \
    X(const char *, GetTarget, (IrModule)) \
    X(int, GetTargetFromTriple, (const char*, IrTarget *, char **)) \
    X(char *, GetTargetMachineTriple, (IrMachine)) \
    X(IrType, GetTypeAttributeValue, (IrAttribute)) \
    X(IrContext, GetTypeContext, (IrType)) \
    X(unsigned, GetTypeKind, (IrType)) \
    X(IrValue, GetUndef, (IrType)) \
    X(IrValue, GetUser, (IrUse)) \
    X(const char *, GetValueName2, (IrValue, size_t *)) \
    X(unsigned, GetVectorSize, (IrType)) \
    X(int, GetVolatile, (IrValue)) \
    X(void, GlobalClearMetadata, (IrValue)) \
    X(IrAttachments, GlobalCopyAllMetadata, (IrValue, size_t *)) \
    X(IrType, GlobalGetValueType, (IrValue)) \
    X(IrType, HalfTypeInContext, (IrContext)) \
    X(IrBlock, InsertBasicBlockInContext, (IrContext, IrBlock, const char *)) \
    X(void, InsertIntoBuilder, (IrBuilder, IrValue)) \
    X(void, InsertIntoBuilderWithName, (IrBuilder, IrValue, const char *)) \
    X(void, InstallFatalErrorHandler, (void (*)(const char *))) \
    X(IrValue, InstructionClone, (IrValue)) \
    X(void, InstructionEraseFromParent, (IrValue)) \
    X(IrMetadata, InstructionGetDebugLoc, (IrValue)) \
    X(void, InstructionRemoveFromParent, (IrValue)) \
    X(void, InstructionSetDebugLoc, (IrValue, IrMetadata)) \
    X(IrType, IntTypeInContext, (IrContext, unsigned)) \
    X(IrType, IntrinsicGetType, (IrContext, unsigned, IrType *, size_t)) \
    X(int, IntrinsicIsOverloaded, (unsigned)) \
    X(IrValue, IsAArgument, (IrValue)) \
    X(IrValue, IsABlockAddress, (IrValue)) \
    X(IrValue, IsACallInst, (IrValue)) \
    X(IrValue, IsAConstant, (IrValue)) \
    X(IrValue, IsAConstantDataSequential, (IrValue)) \
    X(IrValue, IsAConstantExpr, (IrValue)) \
    X(IrValue, IsAConstantFP, (IrValue)) \
    X(IrValue, IsAConstantInt, (IrValue)) \
    X(IrValue, IsAFunction, (IrValue)) \
    X(IrValue, IsAGlobalAlias, (IrValue)) \
    X(IrValue, IsAGlobalValue, (IrValue)) \
    X(IrValue, IsAGlobalVariable, (IrValue)) \
    X(IrValue, IsAInlineAsm, (IrValue)) \
    X(IrValue, IsAInstruction, (IrValue)) \
    X(IrValue, IsATerminatorInst, (IrValue)) \
    X(int, IsConditional, (IrValue)) \
    X(int, IsConstantString, (IrValue)) \
    X(int, IsDeclaration, (IrValue)) \
    X(int, IsExternallyInitialized, (IrValue)) \
    X(int, IsFunctionVarArg, (IrType)) \
    X(int, IsGlobalConstant, (IrValue)) \
    X(int, IsNull, (IrValue)) \
    X(int, IsStringAttribute, (IrAttribute)) \
    X(int, IsThreadLocal, (IrValue)) \
    X(int, IsUndef, (IrValue)) \
    X(int, LinkModules2, (IrModule, IrModule)) \
    X(unsigned, LookupIntrinsicID, (const char *, size_t)) \
    X(IrMetadata, MDNodeInContext2, (IrContext, IrMetadata *, size_t)) \
    X(IrMetadata, MDStringInContext2, (IrContext, const char *, size_t)) \
    X(IrValue, MetadataAsValue, (IrContext, IrMetadata)) \
    X(void, MetadataReplaceAllUsesWith, (IrMetadata, IrMetadata)) \
    X(IrModule, ModuleCreateWithNameInContext, (const char *, IrContext)) \
    X(unsigned long long, OffsetOfElement, (IrLayout, IrType, unsigned)) \
    X(IrUnit, OrcAbsoluteSymbols, (IR_SYMBOL_PAIR *, size_t)) \
    X(IrError, OrcCreateDynamicLibrarySearchGeneratorForPath, (IrGenerator *, const char *, char, int (*)(void *, IrSymbolName), void *)) \
    X(IrError, OrcCreateLLJIT, (IrJit *, IrJitBuilder)) \
    X(IrJitBuilder, OrcCreateLLJITBuilder, (void)) \
    X(IrLinker, OrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager, (IrSession)) \
    X(void, OrcRTDyldObjectLinkingLayerRegisterJITEventListener, (IrLinker, IrListener)) \
    X(IrError, OrcDisposeLLJIT, (IrJit)) \
    X(void, OrcExecutionSessionSetErrorReporter, (IrSession, void (*)(void *, IrError), void *)) \
    X(void, OrcJITDylibAddGenerator, (IrLibrary, IrGenerator)) \
    X(IrError, OrcJITDylibDefine, (IrLibrary, IrUnit)) \
    X(IrError, OrcLLJITAddObjectFile, (IrJit, IrLibrary, IrBuffer)) \
    X(void, OrcLLJITBuilderSetObjectLinkingLayerCreator, (IrJitBuilder, IrLinker (*)(void *, IrSession, const char *), void *)) \
    X(IrSession, OrcLLJITGetExecutionSession, (IrJit)) \
    X(IrLibrary, OrcLLJITGetMainJITDylib, (IrJit)) \
    X(IrError, OrcLLJITLookup, (IrJit, uint64_t *, const char *)) \
    X(IrSymbolName, OrcLLJITMangleAndIntern, (IrJit, const char *)) \
    X(int, ParseIRInContext, (IrContext, IrBuffer, IrModule *, char **)) \
    X(IrType, PointerTypeInContext, (IrContext, unsigned)) \
    X(void, PositionBuilder, (IrBuilder, IrBlock, IrValue)) \
    X(void, PositionBuilderAtEnd, (IrBuilder, IrBlock)) \
    X(void, PositionBuilderBefore, (IrBuilder, IrValue)) \
    X(char *, PrintModuleToString, (IrModule)) \
    X(char *, PrintTypeToString, (IrType)) \
    X(char *, PrintValueToString, (IrValue)) \
    X(void, RemoveBasicBlockFromParent, (IrBlock)) \
    X(void, RemoveCallSiteEnumAttribute, (IrValue, unsigned, unsigned)) \
    X(void, RemoveCallSiteStringAttribute, (IrValue, unsigned, const char *, unsigned)) \
    X(void, RemoveEnumAttributeAtIndex, (IrValue, unsigned, unsigned)) \
    X(void, RemoveStringAttributeAtIndex, (IrValue, unsigned, const char *, unsigned)) \
    X(void, ReplaceAllUsesWith, (IrValue, IrValue)) \
    X(void, ResetFatalErrorHandler, (void)) \
    X(int, RunFunctionPassManager, (IrPassManager, IrValue)) \
    X(IrError, RunPasses, (IrModule, const char *, IrMachine, IrPassOptions)) \
    X(void, SetAlignment, (IrValue, unsigned)) \
    X(void, SetCmpXchgFailureOrdering, (IrValue, unsigned)) \
    X(void, SetCmpXchgSuccessOrdering, (IrValue, unsigned)) \
    X(void, SetComdat, (IrValue, IrComdat)) \
    X(void, SetCurrentDebugLocation2, (IrBuilder, IrMetadata)) \
    X(void, SetExternallyInitialized, (IrValue, int)) \
    X(void, SetFunctionCallConv, (IrValue, unsigned)) \
    X(void, SetGlobalConstant, (IrValue, int)) \
    X(void, SetInitializer, (IrValue, IrValue)) \
    X(void, SetInstructionCallConv, (IrValue, unsigned)) \
    X(void, SetIsInBounds, (IrValue, int)) \
    X(void, SetLinkage, (IrValue, unsigned)) \
    X(void, SetMetadata, (IrValue, unsigned, IrValue)) \
    X(void, SetModuleDataLayout, (IrModule, IrLayout)) \
    X(void, SetModuleIdentifier, (IrModule, const char *, size_t)) \
    X(void, SetOperand, (IrValue, unsigned, IrValue)) \
    X(void, SetOrdering, (IrValue, unsigned)) \
    X(void, SetSection, (IrValue, const char *)) \
    X(void, SetSubprogram, (IrValue, IrMetadata)) \
    X(void, SetSuccessor, (IrValue, unsigned, IrBlock)) \
    X(void, SetTailCall, (IrValue, int)) \
    X(void, SetTarget, (IrModule, const char *)) \
    X(void, SetVolatile, (IrValue, int)) \
    X(void, SetValueName2, (IrValue, const char *, size_t)) \
    X(void, SetVisibility, (IrValue, unsigned)) \
    X(unsigned long long, SizeOfTypeInBits, (IrLayout, IrType)) \
    X(unsigned long long, StoreSizeOfType, (IrLayout, IrType)) \
    X(int, StripModuleDebugInfo, (IrModule)) \
    X(IrType, StructGetTypeAtIndex, (IrType, unsigned)) \
    X(IrType, StructTypeInContext, (IrContext, IrType *, unsigned, int)) \
    X(int, TargetMachineEmitToMemoryBuffer, (IrMachine, IrModule, unsigned, char**, IrBuffer *)) \
    X(IrMetadata, TemporaryMDNode, (IrContext, IrMetadata *, size_t)) \
    X(int, TypeIsSized, (IrType)) \
    X(IrType, TypeOf, (IrValue)) \
    X(IrMetadata, ValueAsMetadata, (IrValue)) \
    X(unsigned, ValueMetadataEntriesGetKind, (IrAttachments, unsigned)) \
    X(IrMetadata, ValueMetadataEntriesGetMetadata, (IrAttachments, unsigned)) \
    X(IrType, VectorType, (IrType, unsigned)) \
    X(int, VerifyModule, (IrModule, unsigned, char **)) \
    X(IrType, VoidTypeInContext, (IrContext)) \
    X(IrBuffer, WriteBitcodeToMemoryBuffer, (IrModule))

#define LLVM_OPTIONAL_FUNCTIONS(X) \
    X(void, ContextSetOpaquePointers, (IrContext, int)) \
    X(void, GetVersion, (unsigned *, unsigned *, unsigned *))
/* clang-format on */

/* llvm.BuildAdd is LLVMBuildAdd. An optional function is NULL where this LLVM lacks it. */
typedef struct Llvm {
    unsigned version;
    const char *path;
#define FIELD(result, name, params) result(*name) params;
    LLVM_FUNCTIONS(FIELD)
    LLVM_OPTIONAL_FUNCTIONS(FIELD)
#undef FIELD
} Llvm;

INTERNAL Llvm llvm;

/* Loads it if need be. The end is due only after GJ_OK. */
INTERNAL gj_status begin_using_llvm(void);
INTERNAL void end_using_llvm(void);
INTERNAL void describe_llvm_error(IrError error, char *into, size_t room); /* and frees it */

#endif
