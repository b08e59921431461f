"""Every phrase in Russian, Arabic and Hindi. The fonts for all of them are installed with Vitrail."""

LANGUAGES = "English", "Русский", "العربية", "हिन्दी"
_TABLE = """
The Night Market | Ночной рынок | سوق الليل | रात का बाज़ार
Talk | Поговорить | تحدّث | बात करें
Shop | Лавка | المتجر | दुकान
Bag | Сумка | الحقيبة | थैला
Options | Настройки | الخيارات | विकल्प
Back | Назад | رجوع | वापस
Merchant | Торговка | التاجرة | व्यापारी
Traveller | Путник | المسافر | यात्री
Buy | Купить | شراء | ख़रीदें
Sell | Продать | بيع | बेचें
Equipped | Надето | المعدّات | पहना हुआ
Journal | Дневник | اليوميات | डायरी
Write a note… | Оставьте заметку… | اكتب ملاحظة… | कुछ लिखें…
Drag, or press Space or X | Перетащите или нажмите пробел или X | اسحب، أو اضغط المسافة أو X | खींचें, या स्पेस या X दबाएँ
Your bag is full | Сумка полна | حقيبتك ممتلئة | आपका थैला भरा है
Not enough gold | Не хватает золота | الذهب لا يكفي | सोना कम है
Strength | Сила | القوة | शक्ति
Sword | Меч | سيف | तलवार
Shield | Щит | درع | ढाल
Helmet | Шлем | خوذة | शिरस्त्राण
Ring | Кольцо | خاتم | अंगूठी
Red potion | Красное зелье | جرعة حمراء | लाल औषधि
Blue potion | Синее зелье | جرعة زرقاء | नीली औषधि
Key | Ключ | مفتاح | चाबी
Emerald | Изумруд | زمرّد | पन्ना
Apple | Яблоко | تفاحة | सेब
Scroll | Свиток | مخطوطة | पत्र
Welcome, traveller! | Добро пожаловать, путник! | أهلاً بك أيها المسافر! | स्वागत है, यात्री!
The road north is dark tonight. Do not go without a | Дорога на север сегодня темна. Тебе нужен | الطريق إلى الشمال مظلم الليلة. ستحتاج إلى | आज रात उत्तर का रास्ता अँधेरा है। साथ रखना एक
What lies north? | Что на севере? | ماذا يوجد في الشمال؟ | उत्तर में क्या है?
An old abbey, locked for a hundred years. All you need is a | Старое аббатство, запертое сто лет. Нужен лишь | دير قديم مغلق منذ مئة عام. كل ما تحتاجه هو | एक पुराना मठ, सौ साल से बंद। बस चाहिए एक
Show me your wares | Покажи товар | أريني بضاعتك | अपना सामान दिखाइए
Goodbye | До встречи | إلى اللقاء | फिर मिलेंगे
Window | Окно | النافذة | विंडो
Sound | Звук | الصوت | ध्वनि
Controls | Управление | التحكم | नियंत्रण
Size | Размер | الحجم | आकार
Full screen | Полный экран | ملء الشاشة | पूरी स्क्रीन
Vertical sync | Синхронизация кадров | المزامنة العمودية | वर्टिकल सिंक
All sound | Общая громкость | الصوت العام | पूरी आवाज़
Music | Музыка | الموسيقى | संगीत
Effects | Эффекты | المؤثرات | प्रभाव
Press… | Нажмите… | اضغط… | दबाएँ…
Reset | Сбросить | إعادة ضبط | रीसेट
One key does two things | Клавиша занята дважды | مفتاح واحد لأمرين | एक कुंजी के दो काम
"""  # noqa: E501
_ROWS = {row[0]: row for row in (line.split(" | ") for line in _TABLE.strip().splitlines())}


def translated(english: str, language: str) -> str:
    return _ROWS[english][LANGUAGES.index(language)]
