"""Following a document from display to display, with the facts that are in force at each step.

narration         `document_steps`, which takes the prose and the displays in turn
document_context  what lasts from one to the next: the facts, the words, the open environments
prose_reading     the prose between two displays
leads             what that prose says of the display after it
afterwords        what it says of the display before it
invoked           a property that is given as a reason, as in "by convexity"
display_reading   one display, as steps with their facts
"""
