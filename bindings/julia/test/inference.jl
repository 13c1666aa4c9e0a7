function test_inference(device)
    on = device == IxView.cpu() ? identity : A -> DeviceArray(A; device)
    @testset "$name" for (name, f) in Compiled.TYPE_STABLE
        M, i = on(Float32[1 2; 3 4]), on([2, 1])
        @test @inferred(f(M, i)) isa Union{AbstractArray,Number,Tuple}
    end
    D = @inferred DeviceArray([1.0, 2.0]; device)
    @test @inferred(D .* 2) isa DeviceArray{Float64,1}
    @test @inferred(DeviceArray{Int8}(undef, (2, 3); device)) isa DeviceArray{Int8,2}
    # Counting coverage changes what the compiler can leave out.
    if Base.JLOptions().code_coverage == 0
        @test Compiled.bytes_allocated(ixview(D, DeviceArray([2, 2]; device))) == 0
        @test Compiled.bytes_allocated(ixview(D, prepare([2, 2], 2; device); ordered = true)) == 0
        @test Compiled.bytes_for_element(zeros(9), [9, 1, 9], ones(3)) == 0
        @test Compiled.bytes_for_element(zeros(9), SVector(9, 1, 9), SVector(1.0, 2.0, 3.0)) == 0
    end
end
