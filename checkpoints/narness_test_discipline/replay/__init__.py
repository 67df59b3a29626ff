"""Would the base's tests still pass on this source?"""
