# Every test of behaviour runs on each back end, and compares with Base.
#
#   IXVIEW_TEST_GPU=1     a missing GPU is a failure
#   IXVIEW_TEST_SCALE=n   n times as many random cases

include("compiled.jl")

module Suite

# Each test runs once or twice, so optimising it would take far longer than running it.
Base.Experimental.@compiler_options optimize = 0 compile = min infer = false

using ..Compiled
using IxView
using IxView: DeviceArray, lazy
using Random
using Test

include("support.jl")
include("views.jl")
include("statements.jl")
include("faults.jl")
include("arithmetic.jl")
include("programs.jl")
include("runtime.jl")

@testset "IxView" verbose = true begin
    @testset "Julia's own arrays" test_host_arrays()
    @testset "loading" test_loading()
    for device in (IxView.cpu(), IxView.gpu())
        if device != IxView.cpu() && IxView.gpu_count() == 0
            @testset "no GPU" test_missing_gpu()
            continue
        end
        @testset "$device" verbose = true begin
            @testset "views" test_views(device)
            @testset "array functions" test_array_functions(device)
            @testset "statements" test_statements(device)
            @testset "macros" test_macros(device)
            @testset "faults" test_faults(device)
            @testset "arithmetic" test_arithmetic(device)
            @testset "random programs" test_programs(device)
            @testset "tasks and the collector" test_runtime(device)
        end
    end
end

end
