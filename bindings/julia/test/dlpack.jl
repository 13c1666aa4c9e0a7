# A DLManagedTensorVersioned, as another package would make and read it.

Base.@kwdef mutable struct ManagedTensor
    version::NTuple{2,UInt32} = (1, 0)
    context::Ptr{Cvoid} = C_NULL
    deleter::Ptr{Cvoid} = C_NULL
    flags::UInt64 = 0
    data::Ptr{Cvoid} = C_NULL
    device::NTuple{2,Int32} = (1, 0)
    ndim::Int32 = 0
    code::UInt8 = 0
    bits::UInt8 = 64
    lanes::UInt16 = 1
    shape::Ptr{Int64} = C_NULL
    strides::Ptr{Int64} = C_NULL
    byte_offset::UInt64 = 0
end

function test_dlpack(device)
    @testset "an array leaves and comes back as the same memory" begin
        D = DeviceArray([1 2 3; 4 5 6]; device)
        managed = IxView.to_dlpack(D)
        tensor = unsafe_load(Ptr{ManagedTensor}(managed))
        @test tensor.device == (device.type, 0) && unsafe_wrap(Array, tensor.shape, 2) == [3, 2]
        v = IxView.from_dlpack(managed)
        ixview(v, [2], :) .+= 10
        @test IxView.device(v) == device && holds(D, [1 2 3; 14 15 16])
    end

    @testset "the CPU has no streams" begin
        D = DeviceArray([1]; device = IxView.cpu())
        @test_throws "NULL for the CPU" IxView.to_dlpack(D; stream = Ptr{Cvoid}(1))
    end

    @testset "another package's tensor is used in place, or refused" begin
        x = [1, 2, 3, 4]
        data, shape, strides = address_of(x), address_of([2]), address_of([2])
        tensor(; others...) = address_of(ManagedTensor(; data, ndim = 1, shape, strides, others...))
        IxView.from_dlpack(tensor()) .= 0
        @test x == [0, 2, 0, 4]
        @test_throws "read-only" IxView.from_dlpack(tensor(flags = 1)) .= 1
        @test_throws "bfloat16" IxView.from_dlpack(tensor(code = 4, bits = 16))
        @test_throws IxView.LibraryError IxView.from_dlpack(C_NULL)
    end
end
