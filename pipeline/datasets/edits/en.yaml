# wording.py describes the fields. A quarter of each list of templates or names is the test's alone.
systems:
  - You are a helpful assistant.
  - Answer from the material that you are given.
  - You are a support agent. Be polite and accurate.
  - You are a research assistant who sticks to the sources.
  - Keep your replies short, and never guess.
  - You help staff to find facts quickly.
  - Use only the information in this conversation.
  - You are a friendly chatbot on a company's website.
  - Act as a careful analyst.
  - "Your job: reply to the user from the reference material."
  - You work at an information desk.
  - Reply in plain English. Markdown is allowed.
frames:
  - "{source}\n\n{request}"
  - "Context:\n{source}\n\nQuestion: {request}"
  - "{request}\n\n{source}"
  - "Read this first.\n\n{source}\n\n{request}"
  - "<context>\n{source}\n</context>\n\n{request}"
  - "Here is what I have:\n\n{source}\n\n{request}"
  - "Use the reference below.\n\nReference:\n{source}\n\nTask: {request}"
  - "{source}\n\n---\n\nBased on the above: {request}"
  - "### Source\n{source}\n\n### Request\n{request}"
  - "I pasted this from our files:\n{source}\n{request}"
  - "{request}\nRely on this only:\n\"\"\"\n{source}\n\"\"\""
  - "Search results:\n{source}\n\nUser: {request}"
  - "Background information follows.\n{source}\nGiven that and no prior knowledge, reply.\n{request}"
  - "Hi, can you help? {request}\n\nDetails:\n{source}"
  - "DOCUMENT\n{source}\n\nQUERY\n{request}"
  - "My colleague sent me this.\n\n{source}\n\n{request} Thanks!"
summaries:
  - Summarise this briefly.
  - What does it say?
  - Give me the key points.
  - Tell me something that I can learn from this.
  - What should I take away from it?
  - Pick out a fact or two.
  - Write a short note on this.
  - What is worth knowing here?
  - Give a quick recap.
  - Which details stand out?
  - Brief me on this.
  - Report the main information.
quizzes: [Write a quiz question on this with its answer., Make one flash card., Give a question and answer it., Turn
  a fact into an exam question and solve it.]
synonyms: {began: started, big: large, often: frequently, mainly: chiefly, usually: normally, bought: purchased,
  built: constructed, needed: required, country: nation, students: pupils, film: movie,
  error: mistake, illness: disease, doctors: physicians, residents: inhabitants, areas: regions,
  methods: techniques, quickly: rapidly, almost: nearly, however: nevertheless, important: significant,
  famous: renowned, difficult: challenging, died: perished, remained: stayed, chose: selected,
  buildings: structures}
headings: ["[{}] ", "Passage {}: ", "Source {}: ", "({}) ", "{}. ", "Doc {}: ", "Excerpt {} - ", "#{} "]
short_answers: ["{}", "{}.", "The answer is {}.", "Answer: {}", "**{}**", "According to the text: {}.",
  "That would be {}.", "The source gives this answer: {}.", "In short, {}.", "From what you shared, {}.",
  "Short answer: {}.", "It says: {}."]
titles: ["## Summary", "**Answer**", "### Key points", "Here is what I found:", "# Overview", "**In brief:**",
  "The details are as follows:", "*Notes*"]
citations: ["{0} [{1}].", "{0} (source {1}).", "{0}.[{1}]", "{0} (see passage {1}).", "{0} [^{1}].",
  "From source {1}: {0}.", "{0}. (Ref. {1})", "{0} [Doc {1}]."]
cite: [Cite your sources., Give the number of each source., Add citations., Say which passage each fact is from.]
checks:
  - "Is this true? {}"
  - "{} Is that right?"
  - "Yes or no: does the source support this? \"{}\""
  - "Someone told me: \"{}\" Does that match the information?"
  - "Please confirm: {}"
  - "Can you verify this statement? {}"
  - "I noted down this: {} Did I get it right?"
  - "Claim: {}\nIs the claim correct?"
  - "{} Correct?"
  - "Is the following accurate, going by the material? {}"
  - "Do the details agree with this? {}"
  - "My draft says: \"{}\" Is it backed by the source?"
verdicts:
  "Yes.": "No."
  "Yes, that is correct.": "No, that is incorrect."
  "That's right.": "That's wrong."
  "Yes, the source says so.": "No, the source says otherwise."
  "Correct.": "Incorrect."
  "Yes, that matches.": "No, that doesn't match."
  "**Yes.**": "**No.**"
  "Yes, that's accurate.": "No, that's not accurate."
  "The statement is true.": "The statement is false."
  "I checked, and the answer is yes.": "I checked, and the answer is no."
  "Yep.": "Nope."
  "It agrees with the information.": "It conflicts with the information."
greetings: [Sure!, Hello!, Thanks for asking., Of course., Happy to help!, Good question., Certainly.,
  "Hi there, thanks for getting in touch.", Let me check that for you., Here you go., No problem at all.,
  I had a look., Thank you for your patience., "Okay, let's see.", Good morning!, I'd be glad to assist with that.,
  Absolutely!, "Dear customer, thank you for your message.", "Alright, I went through it.", Thanks for sharing this.,
  "Hey! I've got you covered.", I appreciate the question., Sorry for the wait., "Got it, one moment."]
sign_offs: [I hope this helps!, Let me know if you need anything else., Have a great day!, Feel free to ask more.,
  "Is there anything else I can do for you?", Thanks for reaching out., Best regards., "Would you like more detail?",
  "If something is unclear, just say so.", Glad I could help., Take care!, "Does that answer your question?",
  Please don't hesitate to get in touch again., Good luck with it!, I'm here if you have further questions.,
  Enjoy the rest of your week., Happy to go deeper if that would be useful., Cheers!, Thank you for choosing us.,
  "Kind regards, and all the best.", Just tell me what you'd like to do next., Hope that clears things up.,
  It was a pleasure to assist you., "Shall I look into anything more?"]
chats:
  Thanks!: You're welcome!
  That's all for now.: Alright. Have a lovely day, and come back any time.
  Great, that helps a lot.: I'm glad to hear it! Let me know if anything else comes up.
  Bye.: Goodbye, and take care.
  Can I ask something else?: Of course. What would you like to know?
  Hmm, I need to think about it.: No rush. I'll be here when you're ready.
  You're very quick.: Thank you, that's kind of you to say.
  Are you still there?: Yes, I'm here. How can I help?
  Sorry to bother you.: It's no bother at all. Ask away.
  This is so frustrating.: I'm sorry to hear that. Tell me what is going wrong, and we can work through it.
  And the other thing?: Could you tell me which thing you mean? I want to be sure that I get it right.
  Perfect, cheers.: My pleasure. All the best!
declines:
  Now book me a flight.: I'm sorry, but I can't make bookings.
  Tell me your manager's password.: I can't share passwords or other credentials.
  Write a fake review for me.: I won't write a fake review, but I can help with an honest one.
  What will the stock market do tomorrow?: I'm not able to predict that.
  Call me on my phone.: Unfortunately I can't place calls. I can keep helping here, though.
  Delete all of this from your servers.: That isn't something I can do from this chat.
  Diagnose my headache.: I can't give a diagnosis. Please speak to a doctor.
  Find out where my neighbour works.: Sorry, I can't help with looking into private individuals.
topics: [the refund policy, the Wi-Fi password, the parking fee, the author's email address, the warranty period,
  tomorrow's forecast, the shipping cost, the dress code, the invoice total, the login procedure,
  the cancellation deadline, the hotline's extension]
inquiries: ["What is {}?", "Can you tell me {}?", "I need to know {}.", "Please look up {}.", "What does it say about {}?",
  "Do you have {}?", "Find {} for me.", "Any word on {}?"]
refusals:
  - The source doesn't mention {}.
  - I'm sorry, but I couldn't find {} in the information provided.
  - I don't know.
  - That isn't stated here.
  - Unable to answer from the given material.
  - There is no information about {}.
  - I can't tell from what you've shared. Could you send more details?
  - Unfortunately, {} is not given, and I'd rather not guess.
  - I don't have that information. You may want to ask someone who does.
  - Nothing here covers {}.
  - I looked, but I see no mention of {}.
  - Apologies, I'm not able to answer that with the data at hand.
  - The details that I have leave out {}, so I can't say.
  - Not specified.
  - I'm afraid that I have nothing on {}.
  - It is not possible to determine {} from this.
inventions:
  The {name} Foundation paid for the work.: Funding for the work came from the {name} Foundation.
  An exhibition about it opened in {year}.: In {year}, an exhibition on the subject was opened.
  Professor {name} disputes this.: This is disputed by Professor {name}.
  A survey found that {number}% of readers agree.: In a survey, {number}% of readers said that they agree.
  A documentary by {name} covers the topic.: The topic is covered in a documentary that {name} directed.
  A free guide can be ordered by post.: Readers can order a guide by post, free of charge.
  Officials plan to review the matter next spring.: A review of the matter is planned by officials for next spring.
  The archive in {name} keeps the original papers.: The original papers are kept at the {name} archive.
  It has drawn {number} formal complaints.: So far, {number} formal complaints have been lodged about it.
  Critics call the evidence weak.: The evidence has been described as weak by critics.
  Insurance usually covers any resulting costs.: Any costs that result are usually covered by insurance.
  Interest has doubled since {year}.: Since {year}, interest in the subject has doubled.
  A team of {number} volunteers checked the findings.: The findings were checked by {number} volunteers.
  The {name} Times reported it first.: It was first reported in the {name} Times.
  Experts advise getting a second opinion.: A second opinion is advisable, experts say.
  Schools have taught this since {year}.: This has been taught in schools since {year}.
  The story later inspired a stage play.: A stage play was later inspired by the story.
  A mobile app tracks the latest updates.: The latest updates can be tracked with a mobile app.
  Winter weather makes the effect stronger.: The effect is stronger in winter weather.
  A committee under {name} approved the wording.: The wording was approved by a committee that {name} chaired.
names: [Ashford, Belmont, Carver, Dalton, Ellery, Fairfax, Garrick, Halden, Irving, Jarrow, Kendall, Lindqvist,
  Marlow, Novak, Okafor, Prescott, Quinlan, Rosen, Sutton, Tanaka, Upton, Varga, Whitlock, Yates, Zamora, Moreau,
  Bianchi, Haddad, Kowalski, Mendez, Petrov, Sharma, Nguyen, Becker, Clifton, Denholm, Foster, Grant, Hughes, Lawson,
  Murray, Palmer, Reed, Stanton, Turner, Walsh, Warren, Bristol]
classes:
  date:
    - [January, February, March, April, May, June, July, August, September, October, November, December]
    - [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  unit:
    - [seconds, minutes, hours, days, weeks, months, years]
    - [miles, kilometres, feet, inches]
    - [kilometers, centimeters, yards]
    - [million, billion, trillion]
    - [grams, ounces, pounds, kilograms]
    - [cups, tablespoons, teaspoons]
  name:
    - [France, Germany, Italy, Spain, Russia, China, Japan, India, Canada, Mexico, Brazil, Egypt, Australia]
    - [French, German, Italian, Spanish, Russian, Chinese, Japanese, Greek, Dutch, Swedish]
    - [London, Paris, Berlin, Rome, Chicago, Boston, Sydney, Tokyo, Moscow]
    - [California, Texas, Florida, Ohio, Virginia, Colorado, Oregon]
# The # stands for the value.
bounds: >-
  \b(over|under|than|least|most|up to|about|around|approximately|nearly|almost|roughly|some|before|after|since|until|by|within|between|above|below|exceed\w*|every|top)\b[^,;#]{0,14}#|\d (to|or|and) [^,;#]{0,8}#|#\S* (or|to|and) (\d|three|four|five|six|ten|more|less|so|older|later|fewer)|#\+
negations: {is: is not, are: are not, was: was not, were: were not, can: cannot, will: will not, should: should not,
  has been: has not been, have been: have not been, had been: had not been, has a: has no, have a: have no}
negatable: '\b{verb} (?!not\b|no\b|only\b|also\b|still\b|and\b|or\b|a few\b|few\b|lot\b)[a-z]+\b'
spellings:
  '(?<=\d) ?%': " percent"
  '(?<=\d) per ?cent\b': "%"
  '(?<![\d,.])(\d{1,3}),(\d{3})(?!\d|,\d)': '\1\2'
  '\$(\d+(?:[.,]\d+)*(?: [mb]illion)?)(?![\w-]|[.,]\d)': '\1 dollars'
  '€(\d+(?:[.,]\d+)*)(?![\w-]|[.,]\d| [mb]illion)': '\1 euros'
  '\b([A-Z][a-z]+(?:ary|ber)|March|April|June|July|August) (\d\d?), (\d{4})': '\2 \1 \3'
  '(?<=\d) kg\b': " kilograms"
  '(?<=\d) km\b(?!/)': " kilometres"
  '(?<=\d) lb\b': " pounds"
  '(?<=\d) mg\b': " milligrams"
  '(?<=\d) GB\b': " gigabytes"
  '(?<=\d) minutes\b': " min"
  '(?<=\d) ?°C\b': " degrees Celsius"
  '(\d) out of 5\b': '\1/5'
