const SCALE = ceil(Int, parse(Float64, get(ENV, "IXVIEW_TEST_SCALE", "1")))

"Cases that take long to compile for what they add. The CPU runs them only at a larger scale."
rarely(device, cases...) = device == IxView.cpu() && SCALE == 1 ? () : cases

"The fault of `statement`. A CPU throws it at once, and a GPU at the latest when it is waited for."
function fault_of(statement)
    try
        statement()
        IxView.synchronize()
    catch failure
        failure isa IxView.Fault || rethrow()
        return failure
    end
    return error("the statement did not fault")
end

"Whether the two are the same, by default as `isequal` has it. If not, it shows them."
function is_as_expected(found, expected, same = isequal(found, expected))
    same || @error "the values differ" found expected
    return same
end

"Whether an array of ours has exactly the type, size and elements of one of Base's."
function holds(actual, expected)
    found = Array(actual)
    same = typeof(found) == typeof(expected) && isequal(found, expected)
    return is_as_expected(found, expected, same)
end

function test_missing_gpu()
    failure = @test_throws IxView.LibraryError DeviceArray([1.0]; device = IxView.gpu())
    @test failure.value.code === :device
    if get(ENV, "IXVIEW_TEST_GPU", "") == "1"
        error("IXVIEW_TEST_GPU=1, but there is no GPU: ", failure.value.message)
    end
    println("Skipping the GPU tests: ", failure.value.message)
    @test_skip IxView.gpu_count() > 0
end

"The exit status of `code` in a new Julia with these environment settings, and all that it prints."
function in_new_process(code, settings...; threads = 1)
    project, output = Base.active_project(), IOBuffer()
    julia = `$(Base.julia_cmd()) --startup-file=no --project=$project --threads=$threads`
    command = addenv(`$julia -e "using IxView; $code"`, settings...)
    process = run(pipeline(ignorestatus(command); stdout = output, stderr = output))
    return process.termsignal == 0 ? process.exitcode : -process.termsignal, String(take!(output))
end

"""
Whether `f` gives on `DeviceArray`s what it gives on `arrays`, and leaves in them what it leaves in
those.
"""
function agrees(f, device, arrays...)
    plain, ours = map(copy, arrays), map(A -> DeviceArray(A; device), arrays)
    fetched(x) = x isa AbstractArray ? Array(x) : x
    expected, found = map(fetched, (f(plain...), plain...)), map(fetched, (f(ours...), ours...))
    same = typeof(found) == typeof(expected) && isequal(found, expected)
    same || @error "the results differ" found expected
    return same
end
