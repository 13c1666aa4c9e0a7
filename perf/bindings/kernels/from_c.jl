"The blocks of blocks.c, on the memory of a problem that Julia holds."
module FromC

using IxView: IxView, DeviceArray, Raw
using Libdl: dlopen, dlsym

c_function(name::String) = dlsym(dlopen(ENV["PERF_FROM_C"]), "from_c_$name")

"As in blocks.c."
struct Rows
    data::Ptr{Cvoid}
    count::Int64
    width::Int64
    device_type::Int32
end

Rows(A::DeviceArray{T}) where {T} =
    Rows(A.address, length(A), sizeof(T) ÷ sizeof(eltype(T)), IxView.device(A).type)

"Call `use` with a function that runs the block some times and waits. The block is freed after it."
function with_block(use, kernel::String, problem::NamedTuple)
    arrays = Rows[Rows(A) for A in problem if A isa DeviceArray]
    numbers = Float64[x for x in problem if x isa Number]
    build, run, device_type = c_function(kernel), c_function("run"), arrays[1].device_type
    GC.@preserve problem begin
        block = @ccall $build(arrays::Ptr{Rows}, numbers::Ptr{Float64})::Ptr{Cvoid}
        try
            use(steps -> @ccall $run(device_type::Int32, block::Ptr{Cvoid}, steps::Int32)::Cvoid)
        finally
            Raw.ixv_release(block)
        end
    end
end

end
