# Making room when memory runs out.

"A call that the library refuses for want of memory while `is_full()`."
function attempt(is_full)
    queue, out = IxView.task_queue(IxView.cpu(), nothing, ""), Ref(C_NULL)
    bytes = is_full() ? 1 << 55 : 1
    error = IxView.Raw.ixv_empty(queue, IxView.dtype(UInt8), 1, [bytes], out)
    IxView.Raw.ixv_release(out[])
    return error
end

function test_room()
    with_room(is_full, device) = IxView.check(IxView.with_room(() -> attempt(is_full), device))

    @testset "garbage is collected first" begin
        trims, full = CUDACore.RECLAIMS[], Ref(true)
        Compiled.at_next_collection(() -> full[] = false)
        @test with_room(() -> full[], IxView.gpu()) === nothing
        @test CUDACore.RECLAIMS[] == trims
    end

    @testset "then CUDA.jl's pool is emptied, for a GPU only" begin
        trims = CUDACore.RECLAIMS[]
        failure = @test_throws IxView.LibraryError with_room(() -> true, IxView.cpu())
        @test failure.value.code === :memory && CUDACore.RECLAIMS[] == trims
        @test with_room(() -> CUDACore.RECLAIMS[] == trims, IxView.gpu()) === nothing
    end
end

"Allocate until less than 32 MiB are left."
function fill_gpu!(hoard)
    for bytes in (1 << 33, 1 << 29, 1 << 25)
        try
            while true
                push!(hoard, DeviceArray{UInt8}(undef, bytes))
            end
        catch failure
            (failure isa IxView.LibraryError && failure.code === :memory) || rethrow()
        end
    end
end

function test_full_gpu()
    x, source, hoard = DeviceArray(zeros(1 << 24)), ones(1 << 24), Any[]
    x .+= source
    wait(Threads.@spawn fill_gpu!(hoard))
    empty!(hoard)
    x .+= source # its upload needs 128 MiB
    @test sum(x) == 2 * length(x)
    GC.gc()
    IxView.synchronize()
end
