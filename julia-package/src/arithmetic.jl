# Julia's arithmetic on arrays and nodes. Each dotted operation is one operator of the library.

const Operand = Union{NDArray,SymbolicNode}

const UNARY_OPERATORS = IdDict{Function,String}(
    (-) => "negative",
    abs => "abs",
    cos => "cos",
    exp => "exp",
    identity => "_copy",
    log => "log",
    sin => "sin",
    sqrt => "sqrt",
    tanh => "tanh",
)

# The operators for two operands, for a number on the right, and for a number on the left.
const BINARY_OPERATORS = IdDict{Function,NTuple{3,String}}(
    (+) => ("broadcast_add", "_plus_scalar", "_plus_scalar"),
    (-) => ("broadcast_sub", "_minus_scalar", "_rminus_scalar"),
    (*) => ("broadcast_mul", "_mul_scalar", "_mul_scalar"),
    (/) => ("broadcast_div", "_div_scalar", "_rdiv_scalar"),
    (^) => ("broadcast_power", "_power_scalar", "_rpower_scalar"),
    max => ("broadcast_maximum", "_maximum_scalar", "_maximum_scalar"),
    min => ("broadcast_minimum", "_minimum_scalar", "_minimum_scalar"),
)

# The library would round the results of all other functions to integers.
const EXACT_ON_INTEGERS = (+, -, *, identity, max, min)

operate(operator, inputs::NDArray...; parameters...) = compute(operator, inputs...; parameters...)

function operate(operator, inputs::SymbolicNode...; parameters...)
    return compose(operator, [inputs...], parameters)
end

function operators_for(f, table)
    return get(table, f) do
        throw(ArgumentError("MXNet cannot broadcast `$f`. Use an operator of mx, or copy(x)."))
    end
end

elementwise(f, x::Operand) = operate(operators_for(f, UNARY_OPERATORS), x)
elementwise(f, x::T, y::T) where {T<:Operand} = operate(operators_for(f, BINARY_OPERATORS)[1], x, y)
elementwise(f, x::Operand, scalar::Real) = operate(operators_for(f, BINARY_OPERATORS)[2], x; scalar)
elementwise(f, scalar::Real, x::Operand) = operate(operators_for(f, BINARY_OPERATORS)[3], x; scalar)

function elementwise(f, operands...)
    throw(ArgumentError("MXNet cannot broadcast `$f` over $(join(typeof.(operands), ", "))"))
end

"Give all operands one element type. It is Julia's, except that only an NDArray widens a float."
function promote_operands(f, operands)
    arrays = filter(x -> x isa NDArray, operands)
    isempty(arrays) && return operands
    T = promote_type(map(eltype, arrays)...)
    if T <: Integer
        T = promote_type(map(eltype, operands)...)
    end
    if !(f in EXACT_ON_INTEGERS)
        T = float(T)
    elseif T == Bool
        T = Int64
    end
    promoted(x::NDArray) = as(T, x)
    promoted(x::AbstractArray) = NDArray(convert(Array{T}, x), context(first(arrays)))
    promoted(x::Real) = T == Int64 ? promoted([x]) : Float64(x) # Float64 cannot hold every Int64.
    promoted(x) = x
    return map(promoted, operands)
end

struct OperandStyle <: Broadcast.BroadcastStyle end

Broadcast.broadcastable(x::Operand) = x
Broadcast.BroadcastStyle(::Type{<:Operand}) = OperandStyle()
Broadcast.BroadcastStyle(style::OperandStyle, ::Broadcast.AbstractArrayStyle) = style

function Broadcast.broadcasted(::OperandStyle, f, arguments...)
    operands = map(Broadcast.materialize, arguments)
    f isa Operator && return f(operands...)
    if length(operands) > 2 && f in (+, *, max, min)
        return foldl((x, y) -> f.(x, y), operands)
    end
    return elementwise(f, promote_operands(f, operands)...)
end

# Julia writes `x .^ 2` so.
Broadcast.broadcasted(::typeof(Base.literal_pow), f, x::Operand, ::Val{p}) where {p} = f.(x, p)

function Broadcast.materialize!(x::NDArray, source::NDArray)
    x.dims == source.dims && return copy!(x, source)
    Broadcast.check_broadcast_shape(axes(x), axes(source))
    padded = compute("Reshape", source; shape=ntuple(d -> size(source, d), ndims(x)))
    return copy!(x, compute("broadcast_to", padded; shape=size(x)))
end

function Broadcast.materialize!(x::NDArray, source::Broadcast.Broadcasted)
    value = Broadcast.materialize(source)
    value isa Real && return fill!(x, value)
    return Broadcast.materialize!(x, NDArray(convert(Array{eltype(x)}, value)))
end

Broadcast.materialize!(array::AbstractArray, source::NDArray) = array .= Array(source)

for (f, operator) in (:+ => "elemwise_add", :- => "elemwise_sub")
    @eval begin
        Base.$f(x::SymbolicNode, y::SymbolicNode) = operate($operator, x, y)
        Base.$f(x::Operand, y::Real) = $f.(x, y)
        Base.$f(x::Real, y::Operand) = $f.(x, y)

        function Base.$f(x::NDArray, y::NDArray)
            promote_shape(size(x), size(y)) # Throws if they differ.
            return $f.(x, y)
        end
    end
end

Base.:-(x::Operand) = .-x
Base.:*(x::Operand, y::Real) = x .* y
Base.:*(x::Real, y::Operand) = x .* y
Base.:/(x::Operand, y::Real) = x ./ y

# The library sees each matrix transposed, so it multiplies them in the other order.
function Base.:*(x::NDArray, y::NDArray)
    if ndims(x) != 2 || ndims(y) > 2 || size(x, 2) != size(y, 1)
        throw(DimensionMismatch("the sizes $(size(x)) and $(size(y)) have no matrix product"))
    end
    T = float(promote_type(eltype(x), eltype(y)))
    return compute("dot", as(T, y), as(T, x))
end
