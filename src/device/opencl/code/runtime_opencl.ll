; What OpenCL has in place of a GPU's instructions and libraries. The form is that of
; runtime_ptx.ll, and ../package.h names the offsets in a stream's memory.

; ---- Warps and blocks

; What a warp does together; see src/device/portable/kinds.h.
define i64 @gj.meet(i32 %kind, i32 %mask, i64 %value, i32 %lane, i32 %clamp) {
  %both = call { i64, i32 } @gj.exchange(i32 %kind, i32 %mask, i64 %value, i32 %lane, i32 %clamp)
  %missing = extractvalue { i64, i32 } %both, 1
  %is_whole = icmp eq i32 %missing, 0
  br i1 %is_whole, label %done, label %throw
throw:
  %site = call i32 @gj.site(i32 5) ; SITE_STUCK
  %lanes = call i64 @gj.words(i32 %mask, i32 %missing)
  call void @gj.report(i32 %site, i64 %lanes, ptr null, ptr null, ptr null)
  call void @gj.exit()
  unreachable
done:
  %result = extractvalue { i64, i32 } %both, 0
  ret i64 %result
}

; The kinds from MEET_ADD on take each lane's value in turn.
define i32 @gj.reduce(i32 %kind, i32 %mask, i32 %value) {
entry:
  %wide = zext i32 %value to i64
  %ballot = call i64 @gj.meet(i32 13, i32 %mask, i64 1, i32 0, i32 0)
  %lanes = trunc i64 %ballot to i32
  br label %take
take:
  %left = phi i32 [ %lanes, %entry ], [ %later, %take ]
  %total = phi i32 [ 0, %entry ], [ %next, %take ]
  %lane = call i32 @llvm.cttz.i32(i32 %left, i1 false)
  %got = call i64 @gj.meet(i32 6, i32 %mask, i64 %wide, i32 %lane, i32 31)
  %x = trunc i64 %got to i32
  %combined = call i32 @gj.combine(i32 %kind, i32 %total, i32 %x)
  %is_first = icmp eq i32 %left, %lanes
  %next = select i1 %is_first, i32 %x, i32 %combined
  %less = sub i32 %left, 1
  %later = and i32 %left, %less
  %is_last = icmp eq i32 %later, 0
  br i1 %is_last, label %done, label %take
done:
  ret i32 %next
}

@gj.counted = internal addrspace(3) global i32 undef, align 4

; The sum over the threads of a block.
define i32 @gj.count(i32 %share) {
  store i32 0, ptr addrspace(3) @gj.counted
  call void @gj.barrier()
  %before = atomicrmw add ptr addrspace(3) @gj.counted, i32 %share monotonic
  call void @gj.barrier()
  %count = load i32, ptr addrspace(3) @gj.counted
  call void @gj.barrier()
  ret i32 %count
}

define i32 @gj.thread() {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %height = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %planes = mul i32 %z, %height
  %row = add i32 %planes, %y
  %rows = mul i32 %row, %width
  %thread = add i32 %rows, %x
  ret i32 %thread
}

define i32 @gj.threads() {
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %height = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %depth = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %area = mul i32 %width, %height
  %threads = mul i32 %area, %depth
  ret i32 %threads
}

; ---- printf

; Room for a PrintedHead and what follows it, or null once the stream's is used up.
define ptr @gj.begin_printing(ptr %channel, i32 %bytes, i32 %argument_bytes) noinline {
entry:
  %counter = getelementptr i8, ptr %channel, i64 128
  %so_far = load volatile i32, ptr %counter
  %highest = or i32 %so_far, %bytes
  %may_fit = icmp ult i32 %highest, 1048576
  br i1 %may_fit, label %reserve, label %full
reserve:
  %start = atomicrmw add ptr %counter, i32 %bytes monotonic
  %end = add i32 %start, %bytes
  %fits = icmp ule i32 %end, 1048576
  br i1 %fits, label %write, label %full
write:
  %room = getelementptr i8, ptr %channel, i64 8192
  %head = getelementptr i8, ptr %room, i32 %start
  %both = call i64 @gj.words(i32 %bytes, i32 %argument_bytes)
  store i64 %both, ptr %head, align 4
  ret ptr %head
full:
  ret ptr null
}

; With its NUL. A negative limit is none.
define i32 @gj.text_bytes(ptr %text, i32 %limit) noinline {
entry:
  br label %test
test:
  %length = phi i32 [ 0, %entry ], [ %next, %read ]
  %next = add i32 %length, 1
  %more = icmp ult i32 %length, %limit
  br i1 %more, label %read, label %done
read:
  %at = getelementptr i8, ptr %text, i32 %length
  %char = load i8, ptr %at
  %ended = icmp eq i8 %char, 0
  br i1 %ended, label %done, label %test
done:
  ret i32 %next
}

; ---- The rest

define ptr @gj.record(ptr %channel) {
  %record = getelementptr i8, ptr %channel, i64 256
  ret ptr %record
}

define i1 @gj.is_overdue(ptr %last) {
  ret i1 true
}

define i1 @gj.use_host_memory(ptr %0, i64 %1, i32 %2, i64 %3, i64 %4, i1 %5) {
  ret i1 false
}

define i64 @gj.words(i32 %low, i32 %high) {
  %wide_low = zext i32 %low to i64
  %wide_high = zext i32 %high to i64
  %shifted = shl i64 %wide_high, 32
  %both = or i64 %shifted, %wide_low
  ret i64 %both
}

; PTX's prmt. The top bit of a selector spreads the sign of the byte that it chooses.
define i32 @gj.permute(i32 %x, i32 %y, i32 %selectors) {
entry:
  %bytes = call i64 @gj.words(i32 %x, i32 %y)
  br label %choose
choose:
  %place = phi i32 [ 0, %entry ], [ %next, %choose ]
  %left = phi i32 [ %selectors, %entry ], [ %later, %choose ]
  %so_far = phi i32 [ 0, %entry ], [ %result, %choose ]
  %which = and i32 %left, 7
  %bits = shl i32 %which, 3
  %shift = zext i32 %bits to i64
  %shifted = lshr i64 %bytes, %shift
  %byte = trunc i64 %shifted to i8
  %sign = ashr i8 %byte, 7
  %top = and i32 %left, 8
  %is_plain = icmp eq i32 %top, 0
  %chosen = select i1 %is_plain, i8 %byte, i8 %sign
  %wide = zext i8 %chosen to i32
  %placed = shl i32 %wide, %place
  %result = or i32 %so_far, %placed
  %later = lshr i32 %left, 4
  %next = add i32 %place, 8
  %is_last = icmp eq i32 %next, 32
  br i1 %is_last, label %done, label %choose
done:
  ret i32 %result
}

; ---- Provided elsewhere

; Gives a meeting's result, and the lanes that are missing if it can never be complete.
declare { i64, i32 } @gj.exchange(i32, i32, i64, i32, i32) convergent nounwind

declare i32 @gj.combine(i32, i32, i32) nounwind readnone willreturn

declare void @gj.barrier() convergent nounwind

declare i32 @gj.site(i32)

declare void @gj.report(i32, i64, ptr, ptr, ptr)

declare void @gj.exit() noreturn

declare i32 @llvm.cttz.i32(i32, i1)

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.z()

declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()

declare i32 @llvm.nvvm.read.ptx.sreg.ntid.y()

declare i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
