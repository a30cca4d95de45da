def shout(text):
    text += "!"
    return text
