; What gradients call. REAL stands for float and for double. Every thread of a warp or a block comes
; together to those that shuffle, vote or wait.

define REAL @gj.add.REAL(REAL %x, ptr %address) {
  %old = atomicrmw fadd ptr %address, REAL %x syncscope("device") monotonic
  ret REAL %old
}

define i32 @gj.swap.i32(i32 %x, ptr %address) {
  %old = atomicrmw xchg ptr %address, i32 %x syncscope("device") monotonic
  ret i32 %old
}

define i64 @gj.swap.i64(i64 %x, ptr %address) {
  %old = atomicrmw xchg ptr %address, i64 %x syncscope("device") monotonic
  ret i64 %old
}

define void @gj.sync_block() {
  call void @llvm.nvvm.barrier0()
  ret void
}

define void @gj.sync_warp() {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  ret void
}

define i32 @gj.count_in_block(i1 %vote) {
  %wide = zext i1 %vote to i32
  %count = call i32 @llvm.nvvm.barrier0.popc(i32 %wide)
  ret i32 %count
}

define i1 @gj.any_in_block(i1 %vote) {
  %count = call i32 @gj.count_in_block(i1 %vote)
  %any = icmp ne i32 %count, 0
  ret i1 %any
}

define i1 @gj.is_block_split(i1 %vote) {
  %against = xor i1 %vote, true
  %some = call i1 @gj.any_in_block(i1 %vote)
  %others = call i1 @gj.any_in_block(i1 %against)
  %both = and i1 %some, %others
  ret i1 %both
}

define i32 @gj.ballot(i1 %vote) {
  %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %vote)
  ret i32 %lanes
}

define i1 @gj.any_in_warp(i1 %vote) {
  %lanes = call i32 @gj.ballot(i1 %vote)
  %any = icmp ne i32 %lanes, 0
  ret i1 %any
}

define i32 @gj.absent_lanes(i1 %runs, i32 %mask) {
  %idle = xor i1 %runs, true
  %lanes = call i32 @gj.ballot(i1 %idle)
  %absent = and i32 %lanes, %mask
  ret i32 %absent
}

define i1 @gj.has_lane(i32 %lanes, i32 %lane) {
  %shifted = lshr i32 %lanes, %lane
  %has = trunc i32 %shifted to i1
  ret i1 %has
}

define i32 @gj.read_lane.i32(i32 %x, i32 %lane) {
  %y = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 %lane, i32 31)
  ret i32 %y
}

define float @gj.read_lane.float(float %x, i32 %lane) {
  %bits = bitcast float %x to i32
  %read = call i32 @gj.read_lane.i32(i32 %bits, i32 %lane)
  %y = bitcast i32 %read to float
  ret float %y
}

define double @gj.read_lane.double(double %x, i32 %lane) {
  %bits = bitcast double %x to i64
  %shifted = lshr i64 %bits, 32
  %low = trunc i64 %bits to i32
  %high = trunc i64 %shifted to i32
  %read_low = call i32 @gj.read_lane.i32(i32 %low, i32 %lane)
  %read_high = call i32 @gj.read_lane.i32(i32 %high, i32 %lane)
  %wide_low = zext i32 %read_low to i64
  %wide_high = zext i32 %read_high to i64
  %raised = shl i64 %wide_high, 32
  %read = or i64 %raised, %wide_low
  %y = bitcast i64 %read to double
  ret double %y
}

; The sum of the adjoints of all lanes that read this one. That is quick if each lane but the source
; itself is the one that its source has guessed.
define REAL @gj.unshuffle.REAL(REAL %adjoint, i32 %asked, i32 %guess, i1 %runs) {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %lanes = call i32 @gj.ballot(i1 %runs)
  %asked_lane = and i32 %asked, 31
  %is_there = call i1 @gj.has_lane(i32 %lanes, i32 %asked_lane)
  %reads = and i1 %runs, %is_there
  %source = select i1 %reads, i32 %asked_lane, i32 %lane
  %share = select i1 %reads, REAL %adjoint, REAL 0.0
  %guessed_lane = and i32 %guess, 31
  %may_read = call i1 @gj.has_lane(i32 %lanes, i32 %guessed_lane)
  %reader = select i1 %may_read, i32 %guessed_lane, i32 %lane
  %expected = call i32 @gj.read_lane.i32(i32 %reader, i32 %source)
  %reads_other = icmp ne i32 %source, %lane
  %is_unexpected = icmp ne i32 %expected, %lane
  %surprises = and i1 %reads_other, %is_unexpected
  %is_slow = call i1 @gj.any_in_warp(i1 %surprises)
  %own = select i1 %reads_other, REAL 0.0, REAL %share
  %first = select i1 %is_slow, i32 0, i32 %reader
  %last = select i1 %is_slow, i32 31, i32 %reader
  br label %gather
gather:
  %other = phi i32 [ %first, %entry ], [ %next, %gather ]
  %sum = phi REAL [ %own, %entry ], [ %larger, %gather ]
  %other_runs = call i1 @gj.has_lane(i32 %lanes, i32 %other)
  %asked_other = select i1 %other_runs, i32 %other, i32 %lane
  %its_source = call i32 @gj.read_lane.i32(i32 %source, i32 %asked_other)
  %its_share = call REAL @gj.read_lane.REAL(REAL %share, i32 %asked_other)
  %read_this = icmp eq i32 %its_source, %lane
  %is_other = icmp ne i32 %asked_other, %lane
  %counts = and i1 %read_this, %is_other
  %more = select i1 %counts, REAL %its_share, REAL 0.0
  %larger = fadd REAL %sum, %more
  %next = add i32 %other, 1
  %goes_on = icmp ult i32 %other, %last
  br i1 %goes_on, label %gather, label %done
done:
  ret REAL %larger
}

; Lane 0 gets the sum over the first lanes of the warp, and the others zero.
define REAL @gj.sum_over_lanes.REAL(REAL %x, i32 %count) {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  br label %step
step:
  %apart = phi i32 [ 16, %entry ], [ %nearer, %step ]
  %sum = phi REAL [ %x, %entry ], [ %larger, %step ]
  %other = xor i32 %lane, %apart
  %its_sum = call REAL @gj.read_lane.REAL(REAL %sum, i32 %other)
  %is_there = icmp ult i32 %other, %count
  %is_full = icmp uge i32 %count, 32
  %counts = or i1 %is_there, %is_full
  %more = select i1 %counts, REAL %its_sum, REAL 0.0
  %larger = fadd REAL %sum, %more
  %nearer = lshr i32 %apart, 1
  %goes_on = icmp ne i32 %nearer, 0
  br i1 %goes_on, label %step, label %done
done:
  %is_first = icmp eq i32 %lane, 0
  %result = select i1 %is_first, REAL %larger, REAL 0.0
  ret REAL %result
}

define i1 @gj.is_warp_whole() {
  %lanes = call i32 asm sideeffect "activemask.b32 $0;", "=r"() convergent
  %is_whole = icmp eq i32 %lanes, -1
  ret i1 %is_whole
}

@_sums$REAL = internal addrspace(3) global [32 x REAL] undef

; Thread 0 gets the sum, and the others zero.
define REAL @gj.sum_over_block.REAL(REAL %x) {
entry:
  %thread = call i32 @gj.thread_in_block()
  %threads = call i32 @gj.threads_in_block()
  %warp = lshr i32 %thread, 5
  %lane = and i32 %thread, 31
  %before = and i32 %thread, -32
  %rest = sub i32 %threads, %before
  %sum = call REAL @gj.sum_over_lanes.REAL(REAL %x, i32 %rest)
  %sums = addrspacecast ptr addrspace(3) @_sums$REAL to ptr
  call void @gj.sync_block()
  %is_first = icmp eq i32 %lane, 0
  br i1 %is_first, label %tell, label %told
tell:
  %row = and i32 %warp, 31
  %own = getelementptr REAL, ptr %sums, i32 %row
  store REAL %sum, ptr %own
  br label %told
told:
  call void @gj.sync_block()
  %gathers = icmp eq i32 %warp, 0
  br i1 %gathers, label %gather, label %done
gather:
  %rounded = add i32 %threads, 31
  %warps = lshr i32 %rounded, 5
  %place = getelementptr REAL, ptr %sums, i32 %lane
  %part = load REAL, ptr %place
  %total = call REAL @gj.sum_over_lanes.REAL(REAL %part, i32 %warps)
  ret REAL %total
done:
  ret REAL 0.0
}

define i32 @gj.thread_in_block() {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %height = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %rows_before = mul i32 %z, %height
  %row = add i32 %rows_before, %y
  %before = mul i32 %row, %width
  %thread = add i32 %before, %x
  ret i32 %thread
}

define i32 @gj.threads_in_block() {
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %height = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %depth = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %layer = mul i32 %width, %height
  %threads = mul i32 %layer, %depth
  ret i32 %threads
}

define void @gj.clear_shared(ptr %start, i32 %bytes) {
entry:
  %thread = call i32 @gj.thread_in_block()
  %threads = call i32 @gj.threads_in_block()
  %words = lshr i32 %bytes, 2
  br label %test
test:
  %word = phi i32 [ %thread, %entry ], [ %next, %clear ]
  %is_inside = icmp ult i32 %word, %words
  br i1 %is_inside, label %clear, label %done
clear:
  %place = getelementptr i32, ptr %start, i32 %word
  store i32 0, ptr %place
  %next = add i32 %word, %threads
  br label %test
done:
  ret void
}

; libdevice's norm, in a form that can be differentiated.
define REAL @gj.norm.REAL(REAL %zero, i32 %count, ptr %numbers) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %add ]
  %norm = phi REAL [ %zero, %entry ], [ %larger, %add ]
  %is_inside = icmp slt i32 %i, %count
  br i1 %is_inside, label %add, label %done
add:
  %place = getelementptr REAL, ptr %numbers, i32 %i
  %x = load REAL, ptr %place
  %larger = call REAL @gj.hypot.REAL(REAL %norm, REAL %x)
  %next = add i32 %i, 1
  br label %test
done:
  ret REAL %norm
}

define float @gj.hypot.float(float %x, float %y) {
  %z = call float @__nv_hypotf(float %x, float %y)
  ret float %z
}

define double @gj.hypot.double(double %x, double %y) {
  %z = call double @__nv_hypot(double %x, double %y)
  ret double %z
}

declare float @__nv_hypotf(float, float)

declare double @__nv_hypot(double, double)

declare void @llvm.nvvm.barrier0()

declare i32 @llvm.nvvm.barrier0.popc(i32)

declare void @llvm.nvvm.bar.warp.sync(i32)

declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)

declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)

declare i32 @llvm.nvvm.read.ptx.sreg.laneid()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.z()

declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()

declare i32 @llvm.nvvm.read.ptx.sreg.ntid.y()

declare i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
