@testset "contexts" begin
    @test repr.([mx.cpu(), mx.gpu(), mx.gpu(3)]) == ["CPU0", "GPU0", "GPU3"]
    @test mx.context(mx.zeros((2, 3), mx.cpu(1))) == mx.cpu(1)
    @test_throws ArgumentError mx.gpu(-1)

    absent = mx.gpu(mx.num_gpus())
    @test_throws "cannot use $absent" mx.zeros((2, 3), absent)
    @test_throws mx.MXError mx.NDArray([1.0], absent)
    @test_throws mx.MXError copy(mx.ones(2), absent)
end

@testset "arrays of $T" for T in (Float32, Float64, Float16, UInt8, Int8, Int32, Int64, Bool)
    array = rand(T, 2, 3, 4)
    x = mx.NDArray(array)
    @test (size(x), eltype(x), ndims(x), length(x), size(x, 2)) == ((2, 3, 4), T, 3, 24, 3)
    @test copy(x) isa Array{T,3}
    @test copy(x) == array
    @test copy(mx.ones(T, 2, 3)) == ones(T, 2, 3)
end

@testset "making and overwriting arrays" begin
    matrix = Float32[1 2 3; 4 5 6]
    for source in (matrix', view(matrix, :, 2:3), 1:3, matrix .> 2)
        @test copy(mx.NDArray(source)) == source
    end
    @test repr("text/plain", mx.zeros(1, 2)) == "1×2 NDArray{Float32} @ CPU0:\n 0.0  0.0"

    x = mx.zeros(2, 3)
    original = deepcopy(x)
    @test copy(x .= 2) == fill(2, 2, 3)
    @test copy(x .+= matrix) == matrix .+ 2
    @test copy(x .= [7, 8]) == [7 7 7; 8 8 8]
    x[:] = matrix
    @test x == mx.NDArray(matrix)
    @test original == mx.zeros(2, 3)

    finalize(original)
    @test_throws "was finalized" copy(original)
    @test_throws DimensionMismatch x .= mx.ones(3, 2)
    @test_throws DimensionMismatch copy!(x, matrix')
    @test_throws "no arrays of ComplexF64" mx.NDArray([1.0im])
    for dims in ((), (0, 2), (-1,), (2^16, 2^16))
        @test_throws "cannot have the size" mx.zeros(dims)
    end
end

@testset "arithmetic gives Julia's results on $T" for T in (Float32, Float64, Int32)
    a, b, column = T[1 2 3; 4 5 6], T[6 4 2; 1 3 5], T[10, 20]
    formulas = [
        (a, b, c) -> a .+ b .* c .- a ./ b,
        (a, b, c) -> 2 .- a .^ 2 .+ 3 ./ b .+ 2 .^ a,
        (a, b, c) -> @.(a + b + 0.5 + max(a, 3) * min(a, b)),
        (a, b, c) -> sqrt.(abs.(-a)) .* log.(b) .+ [1 2 3],
        (a, b, c) -> 2a - b / 4 + a,
    ]
    for formula in formulas
        @test copy(formula(mx.NDArray.((a, b, column))...)) ≈ formula(a, b, column)
    end
    @test copy(mx.NDArray(a) * mx.NDArray(b')) == a * b'
    @test copy(mx.NDArray(a') * mx.NDArray(column)) == a' * column
end

@testset "arithmetic's types and refusals" begin
    @test eltype(mx.ones(2) .* 0.5) == Float32
    @test eltype(mx.ones(2) .+ mx.ones(Float64, 2)) == Float64
    @test copy(mx.NDArray(UInt8[200]) .+ 100) == [300]
    @test copy(mx.NDArray([2^60]) .+ 1) == [2^60 + 1]
    @test copy(mx.NDArray([1]) .+ (2^60 + 1)) == [2^60 + 2]
    @test copy(abs.(mx.NDArray(Int32[-2^24 - 1]))) == [2^24 + 1]
    @test copy(fill!(mx.zeros(Int64, 1), 2^60 + 1)) == [2^60 + 1]
    @test_throws DimensionMismatch mx.ones(2, 3) + mx.ones(2, 1)
    @test_throws DimensionMismatch mx.ones(2) * mx.ones(2)
    @test_throws mx.MXError mx.ones(2, 3) .+ mx.ones(3, 2)
    @test_throws "cannot broadcast `gcd`" gcd.(mx.ones(2), 2)
end

@testset "operators on arrays" begin
    array, weight, bias = rand(Float32, 4, 3), rand(Float32, 4, 2), rand(Float32, 2)
    x, w, b = mx.NDArray.((array, weight, bias))
    @test copy(mx.FullyConnected(x, w, b, num_hidden=2)) ≈ weight' * array .+ bias
    @test copy(mx.FullyConnected(x, bias=b, weight=w, num_hidden=2)) ≈ weight' * array .+ bias
    @test copy(mx.reshape(x, shape=(2, 6))) == reshape(array, 2, 6)
    @test copy(mx.sum(x, axis=0)) ≈ vec(sum(array; dims=2))
    @test copy(mx.Concat(x, w, dim=0)) == copy(mx.concat([x, w], dim=0)) == [array weight]
    @test copy.(mx.split(x, num_outputs=2)) == [array[1:2, :], array[3:4, :]]
    @test copy(mx.slice(x, var"begin"=(1, 0), var"end"=(nothing, 2))) == array[2:end, 1:2]
    @test eltype(mx.Cast(x, dtype=Float64)) == Float64
    Libc.errno(Libc.ERANGE)
    @test copy(mx.clip(x, a_min=0.5, a_max=Inf)) == max.(array, 0.5f0)
    @test mx.negative(x, out=x) === x
    @test copy(x) == -array

    @test_throws "no keyword `axsi`" mx.relu(x, axsi=1)
    @test_throws "lacks its input `weight`" mx.FullyConnected(x, bias=b, num_hidden=2)
    @test_throws "Give parameters by keyword" mx.Activation(x, :relu)
    @test_throws "all NDArrays or all SymbolicNodes" mx.dot(x, mx.Variable(:y))
    @test_throws r"MXError.*relux"s mx.Activation(x, act_type=:relux)
end

@testset "a background error is thrown when the result is read" begin
    outside = mx.take(mx.ones(2, 3), mx.NDArray([9.0f0]), mode=:raise)
    @test_throws mx.MXError copy(outside)
    @test copy(mx.ones(2) .+ 1) == [2, 2]
end

@testset "threads share the library" begin
    tasks = [Threads.@spawn sum(_ -> sum(copy(mx.ones(n) .* n)), 1:200) for n in 1:8]
    @test fetch.(tasks) == 200 .* (1:8) .^ 2
end

@testset "unused arrays are freed" begin
    before = Sys.maxrss()
    x = mx.zeros(1024, 1024)
    for _ in 1:750 # 3 GB in all
        x = x .+ 1
    end
    @test all(==(750), copy(x))
    @test Sys.maxrss() - before < 2^30
end
