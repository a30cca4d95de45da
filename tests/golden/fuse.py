def third(make):
    return make().first.second
