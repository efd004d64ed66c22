import jwt

KEY = "k" * 32


def outcome(claims, issuer):
    try:
        return jwt.decode(jwt.encode(claims, KEY), KEY, algorithms=["HS256"], issuer=issuer) == claims
    except jwt.PyJWTError as error:
        return type(error)


assert outcome({"iss": "urn:shop"}, "urn:shop") is True
assert outcome({"iss": "urn:shop"}, None) is True
assert outcome({"iss": "b"}, ["a", "b"]) is True
assert outcome({"iss": "b"}, ("a", "b")) is True
assert outcome({"iss": "b"}, ["a", "bc"]) is jwt.InvalidIssuerError
assert outcome({"iss": "other"}, "urn:shop") is jwt.InvalidIssuerError
assert outcome({}, "urn:shop") is jwt.MissingRequiredClaimError

# The fault
for part in ("urn:shop", "billing", ":", ""):
    assert outcome({"iss": part}, "urn:shop:billing") is jwt.InvalidIssuerError
